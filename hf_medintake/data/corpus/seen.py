"""Which labelled posts a model was trained on, so that no score counts them unawares.

A checkpoint's `seen_posts.npy` holds a 32-bit checksum of each post, and no text.
"""

import html
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...errors import MedIntakeError
from ...pretrained import TASKS, pretrained_path

SEEN_FILE = "seen_posts.npy"

_NOT_WORDING = re.compile(r"(?:https?://|pic\.twitter\.com/)\S*|@\w+|^rt\b|[\W_]")


def fingerprints(texts: Iterable[str]) -> np.ndarray:
    """Equal for copies of a post that differ in case, links, user names, emoji or punctuation."""
    wordings = (_NOT_WORDING.sub("", html.unescape(text).casefold()) or text for text in texts)
    return np.array([zlib.crc32(wording.encode()) for wording in wordings], dtype=np.uint32)


def save_seen(folder: Path, seen: np.ndarray) -> None:
    np.save(folder / SEEN_FILE, np.unique(seen))


def load_seen(folder: Path) -> np.ndarray:
    """A plain `save_pretrained` drops the file but keeps the config, which names our model."""
    config = json.loads((folder / "config.json").read_bytes())
    ancestor = config.get("from_bundled_model")
    folders = [folder, Path(pretrained_path(ancestor))] if ancestor in TASKS else [folder]
    try:
        found = [np.load(f / SEEN_FILE) for f in folders if (f / SEEN_FILE).exists()]
    except (EOFError, ValueError) as error:
        raise MedIntakeError(f"{folder / SEEN_FILE} is damaged: {error}") from error
    return np.concatenate([np.empty(0, np.uint32), *found])


def is_on_record(folder: Path) -> bool:
    """Whether `load_seen` has every post that this model and its ancestors were trained on."""
    results = folder / "results.json"
    has_gap = results.exists() and not json.loads(results.read_bytes()).get("start_is_on_record")
    return (folder / SEEN_FILE).exists() and not has_gap
