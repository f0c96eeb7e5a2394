"""A scan as a few numbers a row, with each post once. Nothing depends on the order of its rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data import LABELS
from ...data.formats.cells import as_strings
from ...data.sources.fields import join, without
from ...data.sources.identity import post_key, tweet_identity, user_key
from ...drugs import DrugFilter, classes_of
from ...errors import MedIntakeError, listing
from ...model.decoding_drug_use import STATUSES
from ..provenance import Provenance, checksum, combined, possible_records, read_provenance
from .frames import MISSING, Frame, group_ids, numbered, take
from .quoting import without_names
from .scan_reader import Batch, ScanReader, unreadable_time

INTAKE = LABELS.index("intake")
TAKING, STOPPED, OTHER_PERSON, GENERAL = map(
    STATUSES.index, ("taking", "stopped", "other_person", "general")
)

_NAMED = ("post", "user_key", "drug", "brand")


@dataclass(frozen=True)
class ScanRows:
    """`rows` is sorted by author, post and drug, and has neither copies nor retweets.

    Its `post`, `user_key`, `drug` and `brand` are places in `names`. `person` numbers the authors,
    and then the posts that have none; `pair` numbers each person's drugs. `position` is the row's
    place in the scan, and so in `cells`.
    """

    rows: Frame
    names: dict[str, pa.Array]
    cells: pa.Table  # `user`, `drug_class`, `reactions` and `reasons`
    left_out: Frame  # The post, the drug and `is_copy` of the copies and retweets
    has_statuses: bool
    provenance: Provenance | None
    has_changed: bool  # Whether a record of provenance was found, but for other rows

    @cached_property
    def drugs(self) -> list[str]:
        return self.names["drug"].to_pylist()

    @cached_property
    def classes(self) -> dict[str, tuple[str, ...]]:
        """Each drug's classes. The scan's comes first: it may be from the user's own names."""
        given = self.cells["drug_class"].take(self.rows["position"])
        pairs = pa.table({"drug": self.rows["drug"], "main": given})
        mains = pairs.group_by("drug").aggregate([("main", "min")]).sort_by("drug")
        return {
            (drug := self.drugs[row["drug"]]): tuple(
                dict.fromkeys(filter(None, [row["main_min"], *classes_of(drug)]))
            )
            for row in mains.to_pylist()
        }

    @cached_property
    def has_users(self) -> bool:
        return bool((self.rows["user_key"] != MISSING).any())

    def phrases(self, name: str) -> tuple[Frame, pa.Array]:
        """The `index` in `rows` and the `phrase` of each reaction or reason of a drug in use."""
        used = np.flatnonzero(self.rows["used"])
        lists = self.cells[name].take(self.rows["position"][used]).combine_chunks()
        written = pc.dictionary_encode(lists.flatten())
        # Where there is no standard term, the words are the author's, and may name somebody.
        texts = pa.array(map(without_names, written.dictionary.to_pylist()), pa.string())
        numbers, _ = numbered(pc.utf8_lower(texts))
        # Phrases that differ only in case are one, spelt with the fewest capitals.
        spellings = pa.table({"phrase": numbers, "text": texts}).group_by("phrase")
        spellings = spellings.aggregate([("text", "max")]).sort_by("phrase")
        phrases = pa.array(numbers).take(written.indices).fill_null(MISSING).to_numpy()
        found = {"index": used[pc.list_parent_indices(lists).to_numpy()], "phrase": phrases}
        return take(found, phrases != MISSING), spellings["text_max"].combine_chunks()

    def is_among(self, drugs: Iterable[str]) -> np.ndarray:
        """For each drug of the scan, whether these names of drugs and classes stand for it."""
        own_classes = {name.casefold() for names in self.classes.values() for name in names}
        names = [drugs] if isinstance(drugs, str) else list(drugs)
        classes = {name.strip().casefold() for name in names} & own_classes
        others = [name for name in names if name.strip().casefold() not in classes]
        wanted = DrugFilter(others, more_drugs=self.drugs).drugs if others or not names else ()
        in_class = {d for d, its in self.classes.items() if classes & set(map(str.casefold, its))}
        return np.array([drug in wanted or drug in in_class for drug in self.drugs], bool)

    def only(self, drugs: Iterable[str] | None) -> Self:
        if drugs is None:
            return self
        is_wanted = self.is_among(drugs)
        rows, left_out = (take(f, is_wanted[f["drug"]]) for f in (self.rows, self.left_out))
        return replace(self, rows=rows, left_out=left_out)

    def with_columns(self, columns: Frame) -> Self:
        return replace(self, rows=self.rows | columns)


def read_scan(
    reader: ScanReader,
    *,
    time_format: str | None = None,
    allow_undated: bool = False,
    provenance: Any = None,
) -> ScanRows:
    """`provenance` says where the scan's record is, if not with the scan."""
    unreadable = unreadable_time(allow_undated)
    parts, models, has_statuses = [], set(), set()
    checksums: Counter[int] = Counter()
    for source, batch in reader.batches():
        parts.append(_numbers(batch, source, time_format, unreadable))
        models.update(batch.strings("model").unique().to_pylist())
        has_statuses.add(batch.has("status"))
        checked = [name for name in ("post", "drug", "status", "label") if batch.has(name)]
        checksums[source] += checksum(pa.table({name: batch.strings(name) for name in checked}))
    if len(models) > 1:
        names = sorted(model or "the bundled model" for model in models)
        raise MedIntakeError(f"This scan mixes models, {listing(names)}; report on each alone.")
    if len(has_statuses) > 1:
        raise MedIntakeError("Only some of these scans have a `status`; report on each alone.")
    table = pa.concat_tables(parts or [_numbers(_no_rows(), 0, None, None)])
    del parts
    cells = table.select(["user", "drug_class", "reactions", "reasons"])
    rows, names_of = {}, {}
    for name in table.drop_columns(cells.column_names).column_names:
        if name in _NAMED:
            rows[name], names_of[name] = numbered(table[name])
        else:
            rows[name] = table[name].to_numpy()
    del table
    rows, left_out = _distinct(rows, is_released=has_statuses == {False})
    record, has_changed = _provenance(reader.sources, checksums, provenance)
    return ScanRows(
        _with_people(rows),
        names_of,
        cells,
        left_out,
        False not in has_statuses,
        record,
        has_changed,
    )


def _numbers(
    batch: Batch, source: int, time_format: str | None, unreadable: str | None
) -> pa.Table:
    row = batch.numbers("row", pa.float64()).cast(pa.int64(), safe=False)  # pandas writes 3.0.
    time = batch.times("time", time_format, unreadable=unreadable)
    reactions, p_adr = batch.lists("reactions"), batch.probabilities("p_adr")
    is_named = pc.greater(pc.list_value_length(reactions).fill_null(0), 0)
    if batch.has("status"):
        status, p_used = batch.choices("status", STATUSES), batch.probabilities("p_used")
    else:
        status, p_used = np.full(len(batch), GENERAL, np.int8), np.zeros(len(batch), np.float32)
    columns = {
        "row": row,
        "post": batch.filled("post") if batch.has("post") else _post_keys(batch, source, row, time),
        "user_key": batch.strings("user_key") if batch.has("user_key") else _user_keys(batch),
        "time": time,
        "drug": batch.filled("drug"),
        "retweet": batch.numbers("retweet", pa.bool_()),
        "status": status,
        "label": batch.choices("label", LABELS),
        "reacted": pc.or_(pc.greater(p_adr, 0.5), is_named),
        "p_used": p_used,
        "p_intake": batch.probabilities("p_intake"),
        "p_adr": p_adr,
        "length": pc.binary_length(as_strings(batch.column("text"))).fill_null(0),
        "reactions": reactions,
        "reasons": batch.lists("reasons"),
    }
    return pa.table(
        columns | {name: batch.strings(name) for name in ("user", "drug_class", "brand")}
    )


def _no_rows() -> Batch:
    return Batch(pa.table({"text": pa.array([], pa.string())}), "", 0)


def _user_keys(batch: Batch) -> pa.Array:
    """As the scan makes them, for one of format 1, or one that has lost the column."""
    users = batch.users("user").dictionary_encode()
    return pa.array(map(user_key, users.dictionary.to_pylist()), pa.string()).take(users.indices)


def _post_keys(batch: Batch, source: int, rows: pa.Array, times: np.ndarray) -> pa.Array:
    """A scan of format 1 has no `post`. Its rows are copies only if an id shows it."""
    ids = without(batch.strings("id"), r"(?i)e\+\d+$")
    moments = pa.array(times, mask=times < 0).cast(pa.string())
    known = pc.coalesce(
        tweet_identity(ids),
        join(ids, batch.strings("user"), moments, between="\t"),
        join(f"{source}:", rows.cast(pa.string())),
    )
    keys = [post_key(name, None, None, None, "", 0) for name in known.to_pylist()]
    return pa.array(keys, pa.string())


def _distinct(rows: Frame, *, is_released: bool) -> tuple[Frame, Frame]:
    """Of a post's copies, the one with most text speaks for each drug."""
    rows["position"] = np.arange(len(rows["row"]), dtype=np.int32)
    for name in ("user_key", "time"):  # One copy may lack what another has.
        of_post = np.full(len(rows[name]), MISSING, rows[name].dtype)
        np.maximum.at(of_post, rows["post"], rows[name])
        rows[name] = of_post[rows["post"]]
    keys = [(name, "ascending") for name in ("user_key", "post", "drug")]
    keys += [(name, "descending") for name in ("length", "retweet", "p_used", "p_intake", "p_adr")]
    rows = take(rows, pc.sort_indices(pa.table(rows), [*keys, ("row", "ascending")]).to_numpy())

    def repeats(name: str) -> np.ndarray:
        return np.diff(rows[name], prepend=-1) == 0

    is_copy = repeats("post") & repeats("drug")
    if is_released and (is_copy & repeats("row") & ~repeats("length")).any():
        raise MedIntakeError("Different posts share a `row`; give joined scans as separate files.")
    is_left_out = is_copy | rows.pop("retweet")
    del rows["length"]
    left_out = take(rows | {"is_copy": is_copy}, is_left_out, ["post", "drug", "is_copy"])
    return take(rows, ~is_left_out), left_out


def _with_people(rows: Frame) -> Frame:
    user = rows["user_key"]
    person = np.where(user == MISSING, user.max(initial=MISSING) + 1 + rows["post"], user)
    return rows | {
        "person": person,
        "pair": group_ids(person, rows["drug"]),
        "used": rows["status"] <= STOPPED,
        "intake": rows["label"] == INTAKE,
    }


def _provenance(
    sources: Sequence[Any], checksums: Counter[int], given: Any
) -> tuple[Provenance | None, bool]:
    if given is not None:
        record = read_provenance(given)
        if record is None or record.checksum != checksums.total():
            raise MedIntakeError("`provenance=` is not the record of these rows.")
        return record, False
    records = []
    for index, source in enumerate(sources):
        possible = list(possible_records(source))
        record = next((r for r in possible if r.checksum == checksums[index]), None)
        if record is None:
            return None, bool(possible)
        records.append(record)
    # The same scan, given twice, read its posts once.
    return combined(list({r.to_json(): r for r in records}.values())) if records else None, False
