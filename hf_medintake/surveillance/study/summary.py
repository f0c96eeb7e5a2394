"""`summarize`: from a scan to the tables of a study."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...data.sources.times import NO_TIME
from ...errors import MedIntakeError, listing
from ..provenance import Provenance
from . import accuracy, methods
from .examples import Example, choose_examples
from .figures import outcome_columns
from .frames import MISSING
from .histories import histories, switch_table
from .levels import levels_of
from .listings import counted_rows, timeline
from .scan_reader import ScanReader
from .scan_rows import ScanRows, read_scan
from .settings import Settings, as_names
from .signals import Reports, reaction_table, signal_table
from .tables import Tables
from .times import Calendar
from .validation import validate


@dataclass(frozen=True)
class Summary:
    """docs/report.md defines the tables' columns."""

    # These have the same columns of figures.
    overall: pa.Table
    by_drug: pa.Table
    by_class: pa.Table
    by_brand: pa.Table
    over_time: pa.Table
    by_drug_over_time: pa.Table
    by_class_over_time: pa.Table
    # These start with the `level` and `name` of a drug, class or brand.
    reactions: pa.Table
    signals: pa.Table
    switches: pa.Table
    accuracy: pa.Table  # Against the validation sheet; empty without one

    # Only these three tell of single people or posts.
    make_timeline: Callable[[], pa.Table] = field(compare=False, repr=False)
    rows: pa.Table  # The rows of the scan that were counted, and what each counted as
    examples: list[Example]
    shows_users: bool

    classes: dict[str, tuple[str, ...]]  # Each drug's, the main one first
    period: str
    first_day: date | None
    last_day: date | None
    retweets: int  # Left out of every table
    copies: int  # Rows of the scan that repeat another's post and drug
    undated: int  # Posts that are left out of the figures over time
    anonymous: int  # Posts with no author, each of which counts as a person
    unit: str  # "people", or "posts" if there are no authors at all
    has_statuses: bool
    labelled_posts: int
    settings: Settings
    provenance: Provenance | None
    has_changed: bool  # Whether provenance is missing because its record is of other rows

    @cached_property
    def timeline(self) -> pa.Table:
        """A row for each user and each drug that they used. Most reports never need it."""
        return self.make_timeline()

    @property
    def drug_filter(self) -> tuple[str, ...]:
        """The drugs that the report, or else the scan, was limited to."""
        return self.settings.drugs or (self.provenance.drugs if self.provenance else ())

    @property
    def methods(self) -> str:
        return methods.methods(self)

    @property
    def notes(self) -> list[str]:
        return methods.notes(self)


def summarize(
    scan: Any,
    *,
    drugs: Iterable[str] | None = None,
    validation: Any = None,
    comparator: Iterable[str] | None = None,
    min_count: int = Settings.min_count,
    fdr: float = Settings.fdr,
    signals_among: str = Settings.signals_among,
    switch_days: int = Settings.switch_days,
    period: str | None = None,
    time_format: str | None = None,
    allow_undated: bool = False,
    provenance: Any = None,
    show_posts: bool = False,
    show_users: bool = False,
) -> Summary:
    """Summarise the table that `scan` returned, or the files that it was saved in.

    Args:
        drugs: Leave out all but these drugs and classes.
        validation: The filled sheet from `sample`, or a list with each annotator's.
        comparator: The drugs or classes that odds ratios compare with; by default, all others.
        min_count: The fewest people with a reaction for which an odds ratio is given.
        fdr: The false discovery rate among signals.
        signals_among: Compare all "users" of the drugs, or only "reporters" of some reaction.
        switch_days: How soon after a stop another drug must be taken to count as a switch.
        period: day, week, month, quarter or year. By default it suits the span of the posts.
        time_format: A `strptime` layout, for times that are not Twitter's, ISO 8601 or epoch.
        allow_undated: Count a post whose time cannot be read as having none, rather than stop.
        provenance: The original table or file, or its record, if `scan` is a copy that lost it.
        show_posts: Choose example posts for the page.
        show_users: Let the page name users, and leave names and links in the example posts.
    """
    settings = Settings(
        as_names(drugs), as_names(comparator), min_count, fdr, signals_among, switch_days
    )
    reader = ScanReader(scan, will_fetch=show_posts)
    found = read_scan(
        reader, time_format=time_format, allow_undated=allow_undated, provenance=provenance
    )
    labels = None if validation is None else validate(found, validation, settings.drugs)
    found = labels.scan if labels else found.only(settings.drugs)
    is_comparator = _comparators(found, settings.comparator)
    levels = by_drug, by_class, by_brand = levels_of(found)
    found = found.with_columns(
        outcome_columns(found.rows) | histories(found, by_class, switch_days)
    )
    rows, left_out = found.rows, found.left_out
    calendar = Calendar.of(rows["time"], period)
    tables, reports = Tables(found, calendar), Reports.of(found)
    return Summary(
        overall=tables.overall(),
        by_drug=tables.by(by_drug),
        by_class=tables.by(by_class),
        by_brand=tables.by(by_brand),
        over_time=tables.over_time(),
        by_drug_over_time=tables.over_time_by(by_drug),
        by_class_over_time=tables.over_time_by(by_class),
        reactions=pa.concat_tables(reaction_table(reports, level) for level in levels),
        signals=pa.concat_tables(
            signal_table(reports, level, is_comparator, settings) for level in levels
        ),
        switches=pa.concat_tables(switch_table(found, level) for level in levels),
        accuracy=accuracy.accuracy(labels) if labels else accuracy.SCHEMA.empty_table(),
        make_timeline=partial(timeline, found, reports),
        rows=counted_rows(found, reports, calendar),
        examples=choose_examples(found, reports, reader, show_users) if show_posts else [],
        shows_users=show_users,
        classes=found.classes,
        period=calendar.period,
        first_day=calendar.first_day,
        last_day=calendar.last_day,
        retweets=_distinct(left_out["post"][~left_out["is_copy"]]),
        copies=int(left_out["is_copy"].sum()),
        undated=_distinct(rows["post"][rows["time"] == NO_TIME]),
        anonymous=_distinct(rows["post"][rows["user_key"] == MISSING]),
        unit="people" if found.has_users else "posts",
        has_statuses=found.has_statuses,
        labelled_posts=labels.posts if labels else 0,
        settings=settings,
        provenance=found.provenance,
        has_changed=found.has_changed,
    )


def _comparators(scan: ScanRows, names: tuple[str, ...] | None) -> np.ndarray:
    if names is None:
        return np.ones(len(scan.drugs), bool)
    is_comparator = scan.is_among(names)
    if not is_comparator[scan.rows["drug"][scan.rows["used"]]].any():
        raise MedIntakeError(f"Nobody in these rows used the `comparator=`, {listing(names)}.")
    return is_comparator


def _distinct(posts: np.ndarray) -> int:
    return len(np.unique(posts))
