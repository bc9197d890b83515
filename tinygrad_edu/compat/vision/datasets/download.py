"""Fetching a data set's files. Only a whole file with the right checksum gets its name."""

import hashlib
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from tinygrad_edu.compat.vision.datasets.base import MAX_FILE_BYTES, where_to_put
from tinygrad_edu.serialization.atomic import replacing

TIMEOUT_SECONDS = 30


def obtain(
    md5_by_name: Mapping[str, str], folder: Path, mirrors: Sequence[str], download: bool
) -> None:
    """Download files that are missing, or else say which to put where."""
    wanted = list(md5_by_name)
    if wanted and not download:
        advice = where_to_put(wanted, folder, mirrors)
        raise RuntimeError(f"Dataset not found. Pass `download=True`, or {advice}")
    for done, name in enumerate(wanted):
        failures = ""
        for mirror in mirrors:
            try:
                _fetch(mirror + name, folder / name, md5_by_name[name])
                break
            except (OSError, HTTPException, ValueError) as error:
                failures += f"\n  {mirror}{name}: {error}"
        else:
            advice = where_to_put(wanted[done:], folder, mirrors)
            raise RuntimeError(f"Could not download {name}:{failures}\nTo do it by hand, {advice}")


def _fetch(url: str, path: Path, md5: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest, size = hashlib.md5(usedforsecurity=False), 0
    with (
        urlopen(url, timeout=TIMEOUT_SECONDS) as response,
        replacing(path) as file,
        tqdm(desc=path.name, total=response.length, unit="B", unit_scale=True, disable=None) as bar,
    ):
        while chunk := response.read(2**16):
            size += len(chunk)
            if size > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            digest.update(chunk)
            file.write(chunk)
            bar.update(len(chunk))
        if digest.hexdigest() != md5:
            raise ValueError(f"the {size:,} bytes that came do not have the MD5 checksum {md5}")
