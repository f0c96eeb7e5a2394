"""A scan, from files or from memory, boiled down to a few numbers a row."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data import LABELS, Posts, ReadOptions
from ...data.formats.cells import as_strings
from ...data.formats.files import BATCH_ROWS, FilePath, list_files
from ...data.sources.names import key
from ...data.sources.reader import read_file
from ...data.sources.times import NO_TIME, parse_time
from ...errors import MedIntakeError, listing

INTAKE = LABELS.index("intake")
NOBODY = -1
NO_ID = 0

_REQUIRED = ("row", "drug", "start", "retweet", "label", "p_intake", "p_adr", "text")
_OPTIONAL = ("id", "user", "time", "model")
_ROW = np.dtype(
    [
        ("row", "f8"),  # pandas may have made 3.0 of 3.
        ("id", "i8"),  # A hash, or NO_ID
        ("is_tweet_id", "?"),
        ("user", "i4"),  # A position in `Scan.users`, or NOBODY
        ("time", "i8"),  # Seconds since 1970, or NO_TIME
        ("drug", "i4"),  # A position in `Scan.drugs`
        ("start", "f4"),
        ("retweet", "?"),
        ("label", "i1"),
        ("p_intake", "f4"),
        ("p_adr", "f4"),
        ("wording", "i8"),  # A hash of the text
        ("opening", "i8"),  # A hash of its start
        ("length", "i4"),
        ("is_cut_short", "?"),
        ("text", "O"),  # None unless it may be quoted
        ("post", "i8"),  # Left for `without_copies` to fill in
    ]
)
_TWEET_ID = re.compile(r"\d{15,}(?<!000)")  # A spreadsheet rounds long numbers.
_CUT_SHORT = re.compile(r"…\s*(https?://\S+)?$")
_OPENING_CHARACTERS = 20


def has_reaction(rows: np.ndarray) -> np.ndarray:
    return rows["p_adr"] > 0.5


class Scan:
    """`rows` is a record array. `model` is None if the bundled intake model gave the labels."""

    def __init__(
        self, source: Any, *, time_format: str | None, allow_undated: bool, keep_texts: bool
    ) -> None:
        self._time_format, self._allow_undated = time_format, allow_undated
        self._keep_texts = keep_texts
        self._users: dict[str, int] = {}
        self._drugs: dict[str, int] = {}
        self._models: set[str | None] = set()
        # An empty scan in JSON has no columns to check.
        batches = [self._records(_Batch(posts)) for posts in _read(source) if len(posts)]
        self.rows = np.concatenate([np.empty(0, _ROW), *batches])
        self.users, self.drugs = list(self._users), list(self._drugs)
        if len(self._models) > 1:
            names = sorted(model or "the bundled model" for model in self._models)
            raise MedIntakeError(f"This scan mixes models, {listing(names)}; report on each alone.")
        self.model = next(iter(self._models), None)

    def _records(self, batch: "_Batch") -> np.ndarray:
        rows = np.zeros(len(batch.posts), _ROW)
        rows["row"] = batch.numbers("row", pa.float64())
        rows["start"] = batch.numbers("start", pa.float32())
        rows["retweet"] = batch.numbers("retweet", pa.bool_())
        rows["p_intake"] = batch.probabilities("p_intake")
        rows["p_adr"] = batch.probabilities("p_adr")
        rows["label"] = batch.labels()
        rows["time"] = self._times(batch)
        rows["drug"] = _numbered(batch.filled("drug"), self._drugs)
        rows["user"] = _numbered(batch.strings("user"), self._users)
        self._models.update(batch.strings("model"))

        ids = batch.strings("id")
        rows["id"] = [hash(id) if id else NO_ID for id in ids]
        rows["is_tweet_id"] = [bool(id and _TWEET_ID.fullmatch(id)) for id in ids]
        texts = batch.filled("text")
        rows["wording"] = [hash(text) for text in texts]
        rows["opening"] = [hash(text[:_OPENING_CHARACTERS]) for text in texts]
        rows["length"] = [len(text) for text in texts]
        rows["is_cut_short"] = ["…" in text and bool(_CUT_SHORT.search(text)) for text in texts]
        is_quotable = (rows["label"] == INTAKE) & self._keep_texts
        rows["text"] = np.where(is_quotable, np.array(texts, object), np.array(None))
        return rows

    def _times(self, batch: "_Batch") -> list[int]:
        times = [parse_time(text, self._time_format) for text in batch.strings("time")]
        if None in times and not self._allow_undated:
            raise batch.error(
                "time",
                times.index(None),
                "is ambiguous or unreadable; give its layout, as in "
                "`time_format='%d/%m/%Y %H:%M'`, or count such posts without a date with "
                "`allow_undated=True`",
            )
        return [NO_TIME if time is None else time for time in times]


class _Batch:
    """Every cell goes by way of text, so that each file format gives the same values."""

    def __init__(self, posts: Posts) -> None:
        self.posts = posts
        found = {key(name): name for name in posts.table.column_names}
        self._columns = {
            name: posts.table[found[key(name)]].combine_chunks()
            for name in (*_REQUIRED, *_OPTIONAL)
            if key(name) in found
        }
        if missing := [name for name in _REQUIRED if name not in self._columns]:
            raise MedIntakeError(
                f"{posts.origin}: not a whole scan, for it has no {listing(missing)}; "
                "make one with `medintake scan`."
            )

    def strings(self, name: str) -> list[str | None]:
        if name not in self._columns:
            return [None] * len(self.posts)
        return [cell or None for cell in self._text(name).to_pylist()]

    def filled(self, name: str) -> list[Any]:
        cells = self.strings(name)
        if None in cells:
            raise self.error(name, cells.index(None), "is missing")
        return cells

    def labels(self) -> list[int]:
        cells = self.filled("label")
        if strays := [index for index, cell in enumerate(cells) if cell not in LABELS]:
            raise self.error("label", strays[0], f"is not one of {', '.join(LABELS)}")
        return [LABELS.index(cell) for cell in cells]

    def numbers(self, name: str, kind: pa.DataType) -> np.ndarray:
        cells = self._text(name)
        if cells.null_count:
            self.filled(name)
        if pa.types.is_floating(kind):  # A spreadsheet may have saved 0.5 as 0,5.
            cells = pc.replace_substring(cells, ",", ".")
        try:
            return np.array(cells.cast(kind).to_pylist())
        except pa.ArrowInvalid as error:
            raise MedIntakeError(f"{self.posts.origin}, column {name!r}: {error}.") from None

    def probabilities(self, name: str) -> np.ndarray:
        values = self.numbers(name, pa.float32())
        if not (is_valid := (values >= 0) & (values <= 1)).all():
            raise self.error(name, int(is_valid.argmin()), "is not a probability")
        return values

    def error(self, name: str, index: int, problem: str) -> MedIntakeError:
        cell = self.strings(name)[index]
        what = f"{name} {cell[:60]!r}" if cell else name
        place = f"{self.posts.origin}, row {self.posts.first_row + index + 1:,}"
        return MedIntakeError(f"{place}: the {what} {problem}.")

    def _text(self, name: str) -> pa.Array:
        return pc.utf8_trim_whitespace(as_strings(self._columns[name]))


def _read(source: Any) -> Iterator[Posts]:
    if isinstance(source, FilePath | list | tuple):
        for file in list_files(source):
            yield from read_file(file, ReadOptions())
        return
    try:
        table = pa.table(source)
    except (TypeError, ValueError) as error:
        kind = type(source).__name__
        raise MedIntakeError(f"Expected a scan's table or path, not this {kind}.") from error
    for start in range(0, len(table), BATCH_ROWS):
        yield Posts(table.slice(start, BATCH_ROWS), first_row=start)


def _numbered(names: Sequence[str | None], numbers: dict[str, int]) -> list[int]:
    return [numbers.setdefault(name, len(numbers)) if name else NOBODY for name in names]
