"""How a scan was made, and what it read.

An Arrow table and a Parquet file carry the record in their metadata. Other formats have no room for
it, so it lies beside them as `NAME.provenance`. It holds a checksum of the rows, and is believed
only of rows that match.
"""

import glob
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data import Posts, ReadOptions, atomic_file, write_table
from ..data.formats.arrays import literal, string_array
from ..data.formats.atomic import is_stream
from ..data.formats.cells import as_strings
from ..data.formats.files import FilePath, format_of
from ..data.formats.writer import TableWriter
from ..data.sources.identity import user_key
from ..errors import MedIntakeError

METADATA_KEY = b"medintake.provenance"
SUFFIX = ".provenance"
# A Parquet reader loads all of the metadata before any row.
MOST_PEOPLE_LISTED = 100_000
_CHECKED_COLUMNS = ("post", "drug", "status", "label")


@cache
def _version() -> str:
    return version("hf-medintake")


@dataclass(frozen=True)
class Provenance:
    models: dict[str, str]
    options: dict[str, str]
    drugs: tuple[str, ...] = ()  # Those that the scan was limited to
    version: str = field(default_factory=_version)
    posts: int = 0
    people: int | None = None  # None if unknown
    checksum: int = 0
    # By `user_key`. None if there were no authors, or more than `MOST_PEOPLE_LISTED`.
    posts_by_person: dict[str, int] | None = field(default=None, repr=False)

    def to_json(self) -> bytes:
        return json.dumps(vars(self), separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """Keys that a later version has added are passed over."""
        saved = json.loads(data)
        known = {name: saved[name] for name in cls.__dataclass_fields__}
        return replace(cls(**known), drugs=tuple(saved["drugs"]))


def checksum(rows: pa.Table) -> int:
    """A sum over the rows, so that neither their order nor their batches nor a format matter."""
    names = [name for name in _CHECKED_COLUMNS if name in rows.column_names]
    cells = [as_strings(rows[name].combine_chunks()) for name in names]
    lines = pc.binary_join_element_wise(*cells, literal("\t"), null_handling="replace")
    return sum(map(zlib.crc32, lines.cast(pa.binary()).to_pylist()))


class Authors(NamedTuple):
    """How many posts each user wrote. The user is null for those that have none."""

    users: pa.Array
    posts: np.ndarray

    @classmethod
    def of(cls, posts: Posts) -> "Authors":
        users = pa.nulls(len(posts), pa.string()) if posts.user is None else posts.user
        return cls.merged([cls(users.cast(pa.string()), np.ones(len(posts), np.int64))])

    @classmethod
    def merged(cls, parts: Sequence["Authors"]) -> "Authors":
        """Not by `group_by`, which imports pandas: that takes longer than a small scan."""
        users = pc.dictionary_encode(pa.concat_arrays([part.users for part in parts]), "encode")
        posts = np.concatenate([part.posts for part in parts])
        sums = np.bincount(np.from_dlpack(users.indices), posts)
        return cls(users.dictionary, sums.astype(np.int64))

    def to_lists(self) -> tuple[list[str | None], list[int]]:
        return self.users.to_pylist(), self.posts.tolist()

    @classmethod
    def from_lists(cls, users: list[str | None], posts: list[int]) -> "Authors":
        return cls(string_array(users), np.array(posts, np.int64))


class Recorder:
    """Adds up what a scan reads and writes."""

    def __init__(self, settings: Provenance, reading: ReadOptions) -> None:
        given = {
            name: ", ".join(value) if isinstance(value, tuple) else str(value)
            for name, value in vars(reading).items()
            if value
        }
        self._settings = replace(settings, options=settings.options | given)
        self._authors = [Authors.from_lists([], [])]
        self._checksum = self._unmerged = 0

    def add(self, rows: pa.Table, authors: Authors) -> None:
        self._checksum += checksum(rows)
        self._authors.append(authors)
        self._unmerged += len(authors.users)
        # Merging whenever the list has doubled keeps both time and memory linear.
        if self._unmerged > len(self._authors[0].users) + MOST_PEOPLE_LISTED:
            self._authors, self._unmerged = [Authors.merged(self._authors)], 0

    def finish(self) -> Provenance:
        authors = Authors.merged(self._authors)
        people, by_person = len(authors.users) - authors.users.null_count, None
        if 0 < people <= MOST_PEOPLE_LISTED:
            counts = ((user_key(user), n) for user, n in zip(*authors.to_lists(), strict=True))
            by_person = dict(sorted((key, n) for key, n in counts if key))
        return replace(
            self._settings,
            posts=int(authors.posts.sum()),
            people=people or None,
            checksum=self._checksum,
            posts_by_person=by_person,
        )


def weights_name(name: str, folder: Path) -> str:
    """Such as "bundled, weights 3fa9c2e1": the same on any machine, and other for other weights."""
    found = 0
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                found = zlib.crc32(block, found)
    return f"{name}, weights {found:08x}"


def with_provenance(rows: pa.Table, provenance: Provenance) -> pa.Table:
    return rows.replace_schema_metadata({METADATA_KEY: provenance.to_json()})


@contextmanager
def writing_scan(
    path: FilePath,
    record: Callable[[], Provenance | None],
    *,
    inputs: Sequence[FilePath],
    format: str | None = None,
) -> Iterator[TableWriter]:
    """`write_table`, which ends by asking for the record. A stream can carry none but Parquet's."""
    with ExitStack() as stack, write_table(path, inputs=inputs, format=format) as writer:
        yield writer
        if provenance := record():
            writer.metadata[METADATA_KEY] = provenance.to_json()
            if (format or format_of(path)) != "parquet" and not is_stream(path):
                file = stack.enter_context(atomic_file(f"{path}{SUFFIX}"))
                file.write(provenance.to_json() + b"\n")


def read_provenance(scan: Any) -> Provenance | None:
    """The record in a table, a Parquet file or a `.provenance` file, or beside another file."""
    if isinstance(scan, Provenance):
        return scan
    if not isinstance(scan, FilePath):
        return _in_schema(scan.schema) if isinstance(scan, pa.Table) else None
    if format_of(scan) == "parquet" and Path(scan).is_file():
        from pyarrow import parquet

        if found := _in_schema(parquet.read_schema(scan)):
            return found
    path = Path(str(scan).removesuffix(SUFFIX) + SUFFIX)
    return _parsed(path.read_bytes(), path) if path.is_file() else None


def possible_records(scan: Any) -> Iterator[Provenance]:
    """A scan's own record, then those of its namesakes: scan.csv may be re-saved as scan.xlsx."""
    namesakes = []
    if isinstance(scan, FilePath):
        stem = glob.escape(Path(scan).name.partition(".")[0])
        namesakes = sorted(Path(scan).parent.glob(f"{stem}.*{SUFFIX}"))
    for place in (scan, *namesakes):
        with suppress(MedIntakeError):  # The rows can be counted without it.
            yield from filter(None, [read_provenance(place)])


def combined(records: Sequence[Provenance]) -> Provenance:
    """The record of several scans that are read as one."""
    if len(records) == 1:
        return records[0]
    # Scans for different drugs, of as many posts by the same people, read the same posts.
    readings = [
        record
        for index, record in enumerate(records)
        if not any(_read_alike(record, earlier) for earlier in records[:index])
    ]
    by_person: Counter[str] = Counter()
    for record in readings:
        by_person.update(record.posts_by_person)
    is_whole = by_person and all(r.posts_by_person or not r.people for r in records)

    def joined(settings: list[dict[str, str]]) -> dict[str, str]:
        names = dict.fromkeys(name for setting in settings for name in setting)
        return {n: " or ".join(sorted({s.get(n, "default") for s in settings})) for n in names}

    return Provenance(
        models=joined([record.models for record in records]),
        options=joined([record.options for record in records]),
        drugs=tuple(dict.fromkeys(drug for record in records for drug in record.drugs)),
        version=" and ".join(sorted({record.version for record in records})),
        posts=sum(record.posts for record in readings),
        people=len(by_person) if is_whole else None,
        checksum=sum(record.checksum for record in records),
        posts_by_person=dict(by_person) if is_whole else None,
    )


def _read_alike(one: Provenance, other: Provenance) -> bool:
    same = one.posts == other.posts and one.posts_by_person == other.posts_by_person
    return same and one.drugs != other.drugs


def _in_schema(schema: pa.Schema) -> Provenance | None:
    data = (schema.metadata or {}).get(METADATA_KEY)
    return _parsed(data, "The scan's provenance") if data else None


def _parsed(data: bytes, name: FilePath) -> Provenance:
    try:
        return Provenance.from_json(data)
    except (ValueError, KeyError, TypeError):
        raise MedIntakeError(f"{name} is damaged.") from None
