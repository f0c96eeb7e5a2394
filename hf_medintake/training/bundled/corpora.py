"""The corpora's folder, laid out as docs/bundled-model.md describes. Needs no torch."""

import hashlib
import json
import zlib
from pathlib import Path

from ...teachers.text import tidy

LABEL_FOLDER = Path(__file__).with_name("labels")
# All that the model learns from, beside the intake corpus.
SOURCES = ("drug_mention/train", "adr/train", "unlabelled", "everyday")


def rows(corpora: Path, name: str) -> list[dict]:
    with (corpora / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def texts(corpora: Path, name: str) -> list[str]:
    """The distinct posts of a file, tidied."""
    return list(dict.fromkeys(tidy(row["text"]) for row in rows(corpora, name)))


def key(text: str) -> str:
    """Names a post in a file of labels, without holding any of it."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def forum_split(text: str) -> str:
    return {0: "test", 1: "validation"}.get(int(key(text), 16) % 8, "train")


def is_held_out(text: str) -> bool:
    """A fixed fifth of anything, kept out of training so that it can be measured on."""
    return zlib.crc32(text.encode()) % 5 == 0
