"""`Trainer.save` and `Trainer.load`: weights, labels and columns in one file."""

from tinygrad_edu import nn, serialization
from tinygrad_edu.serialization import File
from tinygrad_edu.training.data.parts import by_key
from tinygrad_edu.training.data.schema import Schema
from tinygrad_edu.training.options import Options

FORMAT = 1


def save_model(options: Options, schema: Schema, path: File) -> None:
    for task in by_key(schema.tasks).values():
        if task.classes is not None and task.classes.dtype == object:
            raise TypeError(
                f"Labels of the type {type(task.classes[0]).__name__} cannot be saved. Train with "
                "text or numbers for labels, as `y.astype(str)` gives."
            )
    state = {
        "trained_model_format": FORMAT,
        "model": options.model.state_dict(),
        "loss": {name: weight.detach() for name, weight in _loss_weights(options).items()},
        "schema": schema.as_plain_data(),
    }
    serialization.save(state, path)


def load_model(options: Options, path: File) -> Schema:
    """Nothing changes unless all of the file fits."""
    state = serialization.load(path)
    version = state.get("trained_model_format") if isinstance(state, dict) else None
    if version is None:
        raise ValueError(
            f"`Trainer.save` did not write {path}. For weights alone, use `model.load_state_dict("
            "tg.load(path))`, and for a checkpoint, `fit(..., resume=True)`."
        )
    if version != FORMAT:
        raise ValueError(f"{path} is of format {version}. Upgrade tinygrad_edu to read it.")
    schema = Schema.from_plain_data(state["schema"])
    before = {name: value.clone() for name, value in options.model.state_dict().items()}
    try:
        options.model.load_state_dict(state["model"])
    except RuntimeError:
        options.model.load_state_dict(before)
        raise
    for name, weight in _loss_weights(options).items():
        if name in state["loss"] and state["loss"][name].shape == weight.shape:
            weight.detach().copy_(state["loss"][name])
    return schema


def _loss_weights(options: Options) -> dict[str, nn.Parameter]:
    return dict(options.loss.named_parameters()) if isinstance(options.loss, nn.Module) else {}
