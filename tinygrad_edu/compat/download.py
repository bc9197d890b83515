"""Fetching a file. Only a whole one with the right checksum gets its name."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from tinygrad_edu.serialization.atomic import replacing

TIMEOUT_SECONDS = 30
FAILURES = (OSError, HTTPException, ValueError)


def fetch(
    url: str, path: Path, algorithm: str, checksum: str | None, limit: int, progress: bool = True
) -> None:
    """Download `url` to `path`, or raise one of the FAILURES. `checksum` may be just its start."""
    path.parent.mkdir(parents=True, exist_ok=True)
    digest, size = hashlib.new(algorithm, usedforsecurity=False), 0
    with urlopen(url, timeout=TIMEOUT_SECONDS) as reply, replacing(path) as file:
        promised = int(reply.headers.get("Content-Length", 0))
        hidden = None if progress else True  # None hides the bar only where nobody is watching
        with tqdm(desc=path.name, total=promised, unit="B", unit_scale=True, disable=hidden) as bar:
            while chunk := reply.read(2**16):
                size += len(chunk)
                if max(size, promised) > limit:
                    raise ValueError(f"it is larger than the limit of {limit:,} bytes")
                digest.update(chunk)
                file.write(chunk)
                bar.update(len(chunk))
        if size < promised:
            raise ValueError(f"the connection was cut after {size:,} of {promised:,} bytes")
        if not digest.hexdigest().startswith(checksum or ""):
            raise ValueError(
                f"the {size:,} bytes that came do not have the {algorithm} checksum {checksum}"
            )
