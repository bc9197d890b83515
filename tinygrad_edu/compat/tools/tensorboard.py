"""`torch.utils.tensorboard`. tensorboardX writes the files, and here it is given arrays."""

import functools
import io
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from tinygrad_edu._tensor import Tensor

try:
    import tensorboardX
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'SummaryWriter needs tensorboardX: pip install "tinygrad-edu[tensorboard]"', name=error.name
    ) from None

__all__ = ["SummaryWriter"]
__path__: list[str] = []  # so that `torch.utils.tensorboard.writer` can be imported

# It would turn the tag "training loss" into "training_loss". PyTorch keeps a tag as it is.
tensorboardX.summary._clean_tag = lambda tag: tag


def _as_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_arrays(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_as_arrays, value))
    return value.detach().numpy() if isinstance(value, Tensor) else value


def _taking_tensors(method: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(method)
    def converted(*args: Any, **kwargs: Any) -> None:
        method(*_as_arrays(args), **_as_arrays(kwargs))

    return converted


_Writer: Any = tensorboardX.SummaryWriter


class SummaryWriter(_Writer):  # type: ignore[misc]
    """Write scalars, histograms, images, figures and text for `tensorboard --logdir runs`."""

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        filename_suffix: str = "",
    ) -> None:
        folder = log_dir and os.fspath(log_dir)
        super().__init__(folder, comment, purge_step, max_queue, flush_secs, filename_suffix)
        self.log_dir: str = self.logdir

    @property
    def _filename_suffix(self) -> str:
        """tensorboardX names a file by the second, and would write over one of the same second."""
        return f".{time.time_ns()}.{os.getpid()}{self._given_suffix}"

    @_filename_suffix.setter
    def _filename_suffix(self, suffix: str) -> None:
        self._given_suffix = suffix

    def get_logdir(self) -> str:
        """The folder that the files go to."""
        return self.log_dir

    def add_scalar(
        self,
        tag: str,
        scalar_value: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
    ) -> None:
        """Add a point to a curve. It is kept as a float32, whatever the last two options say."""
        super().add_scalar(tag, _as_arrays(scalar_value), global_step, walltime)

    def add_hparams(
        self,
        hparam_dict: dict[str, Any],
        metric_dict: dict[str, Any],
        hparam_domain_discrete: dict[str, list[Any]] | None = None,
        run_name: str | None = None,
        global_step: int | None = None,
    ) -> None:
        """Add a row to the table that compares the settings and the results of runs."""
        settings = {k: v.item() if isinstance(v, Tensor) else v for k, v in hparam_dict.items()}
        with SummaryWriter(os.path.join(self.log_dir, run_name or str(time.time()))) as run:
            for summary in tensorboardX.summary.hparams(settings, metric_dict):
                run.file_writer.add_summary(summary)
            for tag, value in metric_dict.items():
                run.add_scalar(tag, value, global_step)

    def add_graph(
        self,
        model: Any,
        input_to_model: Any = None,
        verbose: bool = False,
        use_strict_trace: bool = True,
    ) -> None:
        """Add our drawing of the model, as the image "graph". PyTorch's needs TorchScript."""
        from PIL import Image

        from tinygrad_edu.explain.draw import layout
        from tinygrad_edu.explain.draw.drawing import draw

        inputs = input_to_model if isinstance(input_to_model, list | tuple) else [input_to_model]
        png = layout.render(draw(model, *inputs).digraph.source, "png", dpi=144)
        pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
        self.add_image("graph", pixels, dataformats="HWC")


_KINDS = "audio embedding histogram image image_with_boxes images mesh pr_curve scalars video"
for _kind in _KINDS.split():
    setattr(SummaryWriter, f"add_{_kind}", _taking_tensors(getattr(_Writer, f"add_{_kind}")))
