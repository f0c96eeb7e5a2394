"""`summarize`: from a scan to intake by drug, over time and by user."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...data import LABELS, Labelled, read_labelled
from ...data.formats.files import FilePath
from ...data.sources.times import NO_TIME
from ...errors import MedIntakeError
from ...pretrained import pretrained_path
from ...runtime import Classifier
from ...runtime.checkpoint import locate
from .copies import without_copies
from .examples import Example, choose_examples
from .rates import ErrorRates
from .scan_reader import NOBODY, Scan
from .tables import Tables
from .times import calendar, choose_period
from .validation import measure_error_rates


@dataclass(frozen=True)
class Summary:
    """The first four tables have the same columns of figures, and name nobody."""

    overall: pa.Table
    by_drug: pa.Table
    over_time: pa.Table
    by_drug_over_time: pa.Table
    timeline: pa.Table  # A row for each user and each drug that they took

    period: str
    retweets: int  # Left out of every table
    copies: int  # Rows of the scan that repeat another's post and drug
    undated: int  # Posts that are left out of the figures over time
    anonymous: int  # Posts that are left out of the figures on users

    intake_errors: ErrorRates | None  # None if they are unknown, and then so are intake rates
    reaction_errors: ErrorRates
    has_own_validation: bool
    examples: list[Example]
    shows_users: bool


def summarize(
    scan: Any,
    *,
    period: str | None = None,
    time_format: str | None = None,
    allow_undated: bool = False,
    validation: FilePath | Labelled | None = None,
    model: FilePath | None = None,
    show_posts: bool = False,
    show_users: bool = False,
) -> Summary:
    """Summarise the table that `scan` returned, or the files that it was saved in.

    Args:
        period: day, week, month, quarter or year. By default it suits the span of the posts.
        time_format: A `strptime` layout, for times that are not Twitter's, ISO 8601 or epoch.
        allow_undated: Count a post whose time cannot be read as having none, rather than stop.
        validation: Labelled posts on which to measure the intake model's error rates.
        model: The intake model that made the scan, if not the bundled one.
        show_posts: Choose example posts for the page.
        show_users: Let the page name users, and leave names and links in the example posts.
    """
    found = Scan(scan, time_format=time_format, allow_undated=allow_undated, keep_texts=show_posts)
    distinct = without_copies(found.rows)
    rows = distinct[~distinct["retweet"]]
    folder = _model_folder(found, model, is_needed=show_posts or validation is not None)
    intake_errors = _intake_errors(found, validation, folder)
    reaction_errors = ErrorRates.read(pretrained_path("adr"))

    times = rows["time"][rows["time"] != NO_TIME]
    period = choose_period(times, period)
    periods = calendar(times, period)
    tables = Tables(rows, found.drugs, found.users, intake_errors, reaction_errors)
    examples = []
    if show_posts:
        classifier = Classifier.from_pretrained(folder)
        examples = choose_examples(found, rows, classifier, show_users=show_users)
    return Summary(
        overall=tables.overall(),
        by_drug=tables.by_drug(),
        over_time=tables.over_time(periods),
        by_drug_over_time=tables.by_drug_over_time(periods),
        timeline=tables.timeline(),
        period=period,
        retweets=_count(distinct["post"][distinct["retweet"]]),
        copies=len(found.rows) - len(distinct),
        undated=_count(rows["post"][rows["time"] == NO_TIME]),
        anonymous=_count(rows["post"][rows["user"] == NOBODY]),
        intake_errors=intake_errors,
        reaction_errors=reaction_errors,
        has_own_validation=validation is not None,
        examples=examples,
        shows_users=show_users,
    )


def _model_folder(scan: Scan, model: FilePath | None, *, is_needed: bool) -> Path:
    """A name in a scan is never loaded: the file may be someone else's, or the folder replaced."""
    folder = locate(model)
    if scan.model:
        is_named = model is not None and Path(model).resolve().name == Path(scan.model).name
        if not is_named and (is_needed or model is not None):
            raise MedIntakeError(f"This scan was made with {scan.model!r}; name it with `model=`.")
    elif len(scan.rows) and not folder.samefile(pretrained_path()):
        raise MedIntakeError("This scan was made with the bundled model; drop `model=`.")
    return folder


def _intake_errors(
    scan: Scan, validation: FilePath | Labelled | None, model: Path
) -> ErrorRates | None:
    if validation is None:
        return None if scan.model else ErrorRates.read(pretrained_path())
    if not isinstance(validation, Labelled):
        validation = read_labelled(validation, known_labels=LABELS)
    return measure_error_rates(validation, model)


def _count(posts: np.ndarray) -> int:
    return len(np.unique(posts))
