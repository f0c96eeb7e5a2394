"""Names for settings and inputs, under which finished work is kept."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def digest(*parts: object) -> str:
    """A short name for some settings and data, so that work is reused only for the very same."""
    sha = hashlib.sha256()
    for part in parts:
        for item in part if isinstance(part, list) else [part]:
            sha.update(repr(item).encode() + b"\0")
    return sha.hexdigest()[:12]


def identity(name_or_path: str | None) -> object:
    """What stands for a file, a folder or a Hub name in a `digest`."""
    if name_or_path is None or not (path := Path(name_or_path)).exists():
        return name_or_path
    files: Iterable[Path] = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
