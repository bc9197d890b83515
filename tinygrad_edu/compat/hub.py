"""`torch.hub`: published weights, kept in the folder where PyTorch keeps them."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from tinygrad_edu import serialization
from tinygrad_edu.compat.download import FAILURES, fetch
from tinygrad_edu.core.messages.missing import explain_missing_names

__all__ = ["download_url_to_file", "get_dir", "load", "load_state_dict_from_url", "set_dir"]

MAX_FILE_BYTES = 2**32

_chosen_folder: str | None = None


def get_dir() -> str:
    """The folder for downloads: ``$TORCH_HOME/hub``, which is ``~/.cache/torch/hub`` by default."""
    cache = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    home = os.environ.get("TORCH_HOME", os.path.join(cache, "torch"))
    return _chosen_folder or os.path.join(os.path.expanduser(home), "hub")


def set_dir(d: str | os.PathLike[str]) -> None:
    """Choose another folder for downloads."""
    global _chosen_folder
    _chosen_folder = os.path.expanduser(d)


def download_url_to_file(
    url: str, dst: str | os.PathLike[str], hash_prefix: str | None = None, progress: bool = True
) -> None:
    """Download a file. It gets its name only when whole, and if its SHA-256 has that prefix."""
    path = Path(dst).expanduser()
    try:
        fetch(url, path, "sha256", hash_prefix, MAX_FILE_BYTES, progress)
    except FAILURES as error:
        raise DownloadError(
            f"Could not download {url}: {error}. To do it by hand, save it as {path.absolute()}"
        ) from None


class DownloadError(OSError, RuntimeError):
    """PyTorch raises the first when the network fails, and the second for a wrong checksum."""


def load_state_dict_from_url(
    url: str,
    model_dir: str | None = None,
    map_location: Any = None,
    progress: bool = True,
    check_hash: bool = False,
    file_name: str | None = None,
    weights_only: bool = True,
) -> Any:
    """Load a published file, which is downloaded only if the cache lacks it.

    With `check_hash`, a download named as in ``resnet18-f37072fd.pth`` must have that SHA-256.
    """
    folder = Path(get_dir(), "checkpoints") if model_dir is None else Path(model_dir)
    path = folder / (file_name or os.path.basename(urlparse(url).path))
    if not path.exists():
        digits = re.search(r"-([0-9a-f]+)\.", path.name) if check_hash else None
        download_url_to_file(url, path, digits[1] if digits else None, progress)
    try:
        return serialization.load(path, map_location, weights_only=weights_only)
    except RuntimeError as error:
        error.add_note("Delete the file to have it downloaded again.")
        raise


def load(repo_or_dir: str, model: str, *args: Any, **kwargs: Any) -> Any:
    """One of torchvision's models, as in ``load("pytorch/vision", "resnet18")``."""
    from tinygrad_edu.compat.vision import models

    if repo_or_dir.partition(":")[0] != "pytorch/vision":
        raise NotImplementedError(f'`hub.load` has only "pytorch/vision", not {repo_or_dir!r}.')
    for about_github in ("source", "trust_repo", "force_reload", "verbose", "skip_validation"):
        kwargs.pop(about_github, None)
    return models.get_model_builder(model)(*args, **kwargs)


explain_missing_names(__name__)
