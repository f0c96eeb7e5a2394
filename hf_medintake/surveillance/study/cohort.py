"""`cohort`: each person's exposure in windows of days round a date of their own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data import ReadOptions, read_posts
from ...data.formats.files import FilePath
from ...data.formats.merge import concatenate
from ...data.sources.identity import user_key
from ...data.sources.in_memory import batches_of, options_of
from ...data.sources.times import NO_TIME
from ...drugs import DrugFilter
from ...errors import MedIntakeError, listing
from .frames import MISSING, Frame, count, group_by, join, look_up, named, numbered, select, take
from .levels import Level, levels_of
from .scan_reader import Batch, ScanReader, batches_in, unreadable_time
from .scan_rows import STOPPED, TAKING, ScanRows, read_scan
from .settings import as_names
from .times import SECONDS_IN_A_DAY

Windows = Mapping[str, tuple[int, int]]
EXPOSURES = ("taking", "stopped", "none", "unobserved")

_PERSON_COLUMNS = ("user", "user_id", "author", "author_id", "username", "screen_name", "person")
_INDEX_COLUMNS = ("index_date", "index", "date")


@dataclass(frozen=True)
class _People:
    """An entry is a row of the table: one person may have several, as for two pregnancies."""

    users: pa.Array
    days: np.ndarray  # Each entry's index date, in days since 1970
    others: pa.Table  # The table's other columns

    def entries_among(self, keys: pa.Array, users: pa.Array) -> Frame:
        place = pc.index_in(keys, users).fill_null(MISSING).to_numpy()
        found = {"entry": np.arange(len(place)), "user_key": place, "index_day": self.days}
        return take(found, place != MISSING)


def cohort(
    scan: Any,
    people: Any,
    windows: Windows,
    *,
    drugs: Iterable[str] | None = None,
    by: str = "drug",
    person_column: str | None = None,
    index_column: str | None = None,
    time_format: str | None = None,
    allow_undated: bool = False,
    provenance: Any = None,
    posts: Any = None,
    **reading: Any,
) -> pa.Table:
    """A row for each person, window and drug. docs/validation-and-cohorts.md has the columns.

    Args:
        people: A table or file with each person's `user`, as the scan has it, and `index_date`.
        windows: Each name's first and last day, such as {"before": (-90, -1), "after": (0, 89)}.
        drugs: The drugs and classes to give for everybody. By default, each person has the
            drugs that they named, or with by="class" their classes.
        posts: What was scanned, to count each person's posts in each window; `reading` has its
            options, such as user_column="name".
    """
    _check(windows, by)
    if (options := options_of(reading)) != ReadOptions() and posts is None:
        raise MedIntakeError(
            "The options for reading posts are for `posts=`; the table of people has "
            "`person_column=` and `index_column=`."
        )
    reader = ScanReader(scan, will_fetch=False)
    found = read_scan(
        reader, time_format=time_format, allow_undated=allow_undated, provenance=provenance
    )
    _check_scan(found)
    members = _read_people(people, person_column, index_column, time_format)
    keys = pa.array(map(user_key, members.users.to_pylist()), pa.string())
    entries = members.entries_among(keys, found.names["user_key"])
    level = _level(found, as_names(drugs), by)
    rows = join(
        select(found.rows, "user_key", "post", "drug", "status", "time"), entries, "user_key"
    )
    rows = join(rows, level.drugs, "drug")
    grid = _grid(rows, len(keys), len(level.names) if drugs is not None else None)

    if posts is None:
        read, totals = None, _recorded_posts(found, keys)
    else:
        read = _posts_of(members, posts, options, time_format, allow_undated)
        totals = pa.array(count(read["entry"], len(keys)))
    if not len(entries["entry"]) and not pc.sum(totals).as_py():
        raise MedIntakeError(
            f"None of these people, such as {listing(members.users.to_pylist()[:1])}, has a post "
            "in the scan. Name them as its `user` column does: by id if it has ids."
        )

    tables = []
    for name, window in windows.items():
        in_window = None
        if read is not None:
            in_window = pa.array(count(read["entry"], len(keys), _is_within(read, window)))
        posted = (totals if in_window is None else in_window).fill_null(1).to_numpy()
        columns = {
            "user": members.users.take(grid["entry"]),
            "index_date": members.days.astype("datetime64[D]")[grid["entry"]],
            "window": pa.repeat(name, len(grid["entry"])),
            "drug": named(grid["line"], level.names),
            **_exposure(rows, grid, window, posted[grid["entry"]] > 0),
            **({} if in_window is None else {"posts_in_window": in_window.take(grid["entry"])}),
            "posts": totals.take(grid["entry"]),
        }
        for other in members.others.column_names:
            column = members.others[other].take(grid["entry"])
            columns[f"person_{other}" if other in columns else other] = column
        tables.append(pa.table(columns))
    order = np.argsort(np.tile(grid["entry"], len(windows)), kind="stable")
    return pa.concat_tables(tables).take(order)


def _check(windows: Windows, by: str) -> None:
    if by not in ("drug", "class"):
        raise MedIntakeError(f"`by=` is drug or class, not {by!r}.")
    if not windows:
        raise MedIntakeError("A cohort needs at least one window.")
    for name, (first, last) in windows.items():
        if first > last:
            raise MedIntakeError(f"The window {name!r} ends on day {last}, before day {first}.")


def _check_scan(scan: ScanRows) -> None:
    if not scan.has_statuses:
        raise MedIntakeError("This scan does not tell taking from stopped; scan the posts again.")
    if len(scan.rows["time"]):
        for has, what in ((scan.has_users, "authors"), (scan.rows["time"].max() > 0, "times")):
            if not has:
                raise MedIntakeError(f"A cohort needs the posts' {what}, and this scan has none.")


def _read_people(
    source: Any, person_column: str | None, index_column: str | None, time_format: str | None
) -> _People:
    users, times, others = [], [], []
    for batch in batches_in(source, person_column or _PERSON_COLUMNS[0]):
        person = _column(batch, person_column, _PERSON_COLUMNS, "person_column")
        index = _column(batch, index_column, _INDEX_COLUMNS, "index_column")
        batch.filled(person)
        users.append(batch.users(person))
        problem = "is ambiguous or unreadable; give its layout, as in `time_format='%d/%m/%Y'`"
        times.append(batch.times(index, time_format, unreadable=problem))
        batch.refuse(index, pa.array(times[-1] == NO_TIME), "is missing")
        others.append(batch.without(person, index))
    if not users:
        raise MedIntakeError("The table of people has no rows.")
    days = np.concatenate(times) // SECONDS_IN_A_DAY
    return _People(pa.concat_arrays(users), days, concatenate(others))


def _column(batch: Batch, given: str | None, usual: tuple[str, ...], setting: str) -> str:
    if found := next(filter(batch.has, [given] if given else usual), None):
        return found
    raise MedIntakeError(
        f"{batch.origin} has no column {given or usual[0]!r}; name one of "
        f"{listing(batch.table.column_names)} with `{setting}=`."
    )


def _level(scan: ScanRows, drugs: tuple[str, ...] | None, by: str) -> Level:
    if drugs is None:
        return levels_of(scan)[by == "class"]
    names = list(dict.fromkeys(drugs))
    if not names:
        raise MedIntakeError("`drugs=` is empty.")
    _refuse_unscanned(scan, names)
    line, drug = np.nonzero(np.stack([scan.is_among([name]) for name in names]))
    return Level(by, pa.array(names), {"drug": drug.astype("i4"), "line": line.astype("i4")})


def _refuse_unscanned(scan: ScanRows, names: list[str]) -> None:
    """Everybody would seem unexposed to a drug that the scan left out."""
    if not (scan.provenance and scan.provenance.drugs):
        return
    strays = []
    with suppress(MedIntakeError):  # A name of the user's own
        scanned = DrugFilter(scan.provenance.drugs, more_drugs=scan.drugs).drugs
        strays = [n for n in names if not DrugFilter([n], more_drugs=scan.drugs).drugs <= scanned]
    if strays:
        raise MedIntakeError(
            f"The scan was limited to {listing(scan.provenance.drugs)}, so it cannot show "
            f"exposure to {listing(strays)}."
        )


def _grid(rows: Frame, entries: int, lines: int | None) -> Frame:
    """Each `entry` with every `line`; or, without a number of lines, with its own or with none."""
    if lines is not None:
        entry, line = np.divmod(np.arange(entries * lines), lines)
    else:
        own = group_by(rows, ["entry", "line"])
        silent = np.setdiff1d(np.arange(entries), own["entry"])
        entry = np.concatenate([own["entry"], silent])
        line = np.concatenate([own["line"], np.full(len(silent), MISSING)])
    return take({"entry": entry, "line": line.astype(np.int32)}, np.lexsort((line, entry)))


def _is_within(rows: Frame, window: tuple[int, int]) -> np.ndarray:
    day = rows["time"] // SECONDS_IN_A_DAY - rows["index_day"]
    return (rows["time"] != NO_TIME) & (day >= window[0]) & (day <= window[1])


def _exposure(
    rows: Frame, grid: Frame, window: tuple[int, int], has_posted: np.ndarray
) -> dict[str, Any]:
    keys, is_within = ["entry", "line"], _is_within(rows, window)
    flags = {
        "taking": is_within & (rows["status"] == TAKING),
        "stopped": is_within & (rows["status"] == STOPPED),
        "drug_posts": is_within,
        "undated_drug_posts": rows["time"] == NO_TIME,
    }
    posts = group_by(rows | flags, [*keys, "post"], any=list(flags))
    sums = group_by(posts, keys, sum=list(flags))
    counts = {name: look_up(sums, name, grid).astype(np.int64) for name in flags}
    takings = take(rows, flags["taking"], [*keys, "time"])
    days = {}
    for name, how in (("first_taking", "min"), ("last_taking", "max")):
        times = look_up(group_by(takings, keys, **{how: ["time"]}), "time", grid, NO_TIME)
        days[name] = pa.array((times // SECONDS_IN_A_DAY).astype("M8[D]"), mask=times == NO_TIME)
    exposure = np.select([counts["taking"] > 0, counts["stopped"] > 0, has_posted], [0, 1, 2], 3)
    return {"exposure": pa.array(EXPOSURES).take(exposure), **counts, **days}


def _recorded_posts(scan: ScanRows, keys: pa.Array) -> pa.Array:
    by_person = scan.provenance and scan.provenance.posts_by_person
    if not by_person:
        return pa.nulls(len(keys), pa.int64())
    return pa.array([by_person.get(key, 0) for key in keys.to_pylist()], pa.int64())


def _posts_of(
    people: _People, source: Any, options: ReadOptions, time_format: str | None, allow_undated: bool
) -> Frame:
    """The `time` of each distinct post by each `entry`, whether or not it names a drug."""
    paths = [source] if isinstance(source, FilePath) else source
    is_files = isinstance(paths, list | tuple) and all(isinstance(p, FilePath) for p in paths)
    parts, wanted = [], people.users.unique()
    for posts in read_posts(paths, options) if is_files else batches_of(source, options):
        if posts.user is None:
            raise MedIntakeError(f"{posts.origin} has no authors; name them with `user_column=`.")
        users = pc.utf8_trim_whitespace(posts.user)
        theirs = posts.take(np.flatnonzero(pc.is_in(users, wanted)))
        batch = Batch(pa.table(theirs.columns), f"{posts.origin}, among the cohort's posts", 0)
        times = batch.times("time", time_format, unreadable=unreadable_time(allow_undated))
        parts.append(pa.table({n: batch.strings(n) for n in ("post", "user")} | {"time": times}))
    table = pa.concat_tables(parts)
    user, names = numbered(table["user"])
    found = {"post": numbered(table["post"])[0], "user_key": user, "time": table["time"].to_numpy()}
    distinct = group_by(found, ["post", "user_key"], max=["time"])
    return join(distinct, people.entries_among(people.users, names), "user_key")
