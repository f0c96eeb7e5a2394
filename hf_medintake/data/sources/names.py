"""The names by which a header is found, and the layouts of the SMM4H files, which have none."""

from collections.abc import Iterable

from ..formats.grid import key
from ..options import ReadOptions
from .kinds import SOURCES, TABLE

LABEL = ("label", "labels", "class", "gold", "gold_label", "input_label", "target", "annotation")

SMM4H_LAYOUTS = {
    r"\d+\t[^\t]+\t[123]": ("tweet_id", "user", "label"),
    r"\d+\t[^\t]+\t[\w-]*-\d+\t[123]": ("tweet_id", "user", "id", "label"),
    r"\d+\t[^\t]+\t[123]\t[^\t]*": ("tweet_id", "user", "label", "text"),
    r"\d+\t[^\t]+\t[^\t]+\t[123]\t[^\t]*": ("tweet_id", "user", "id", "label", "text"),
    r"[^\t]+\t\d+(\t[^\t]*){3}\t[123]": (
        *("user", "tweet_id", "drug_mention", "drug", "text", "label"),
    ),
}

_TEXT_KEYS = frozenset(key(name) for source in SOURCES.values() for name in source.text)
USUAL_KEYS = _TEXT_KEYS | frozenset(
    map(key, LABEL + TABLE.title + TABLE.id + TABLE.user + TABLE.time)
)


def text_keys(options: ReadOptions) -> frozenset[str]:
    """What the column of posts may be called."""
    chosen = options.text_column
    if chosen is None or options.text_position is not None:
        return _TEXT_KEYS
    return frozenset({key(chosen), key(chosen.partition(".")[0])})


def count_usual(names: Iterable[str]) -> int:
    return sum(key(name) in USUAL_KEYS for name in names)
