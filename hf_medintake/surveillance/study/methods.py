"""What a study did, in words: its methods paragraph, and the notes that a reader needs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .summary import Summary


def methods(summary: "Summary") -> str:
    sentences = [*_scanning(summary), *_counting(summary), *_rates(summary)]
    return " ".join(sentences + (_analyses(summary) if summary.has_statuses else []))


def notes(summary: "Summary") -> list[str]:
    found = []
    if summary.provenance is None:
        why = (
            "the record that came with it is of other rows, as after filtering or editing"
            if summary.has_changed
            else "no record came with it"
        )
        found.append(
            f"The scan's provenance is missing: {why}. Its version, models and options, and how "
            "many posts it read, are unknown."
        )
    if not summary.has_statuses:
        found.append(
            "This scan has no statuses or named reactions, so there are no figures on use, stops "
            "or signals. Scan the posts again to get them."
        )
    if summary.unit == "posts" and summary.anonymous:
        found.append("The scan has no authors, so posts are counted in place of people.")
    elif summary.anonymous:
        posts = counted(summary.anonymous, "post")
        found.append(f"The author of {posts} is unknown; each counts as a person of its own.")
    if summary.undated and summary.first_day:
        found.append(f"The figures over time leave out {counted(summary.undated, 'undated post')}.")
    if summary.labelled_posts and summary.overall["basis"][0].as_py() != "validated":
        found.append(f"{counted(summary.labelled_posts, 'labelled post')}: too few for any rate.")
    return found


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _scanning(summary: "Summary") -> list[str]:
    record = summary.provenance
    if record is None:
        sentences = ["Posts were scanned with hf-medintake; the scan's provenance is missing."]
    else:
        authors = f" by {counted(record.people, 'author')}" if record.people else ""
        details = "; ".join(filter(None, [_listed(record.models), _listed(record.options)]))
        sentences = [
            f"We scanned {counted(record.posts, 'post')}{authors} for medications with "
            f"hf-medintake {record.version} ({details})."
        ]
    for drugs, what in ((record and record.drugs, "scan"), (summary.settings.drugs, "analysis")):
        if drugs:
            sentences.append(f"The {what} was limited to {', '.join(drugs)}.")
    return sentences


def _listed(settings: Mapping[str, str]) -> str:
    return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in settings.items())


def _counting(summary: "Summary") -> list[str]:
    (overall,) = summary.overall.select(["posts", "users"]).to_pylist()
    authors = f" by {counted(overall['users'], 'author')}" if overall["users"] else ""
    days = f", dated {summary.first_day} to {summary.last_day} (UTC)" if summary.first_day else ""
    sentences = [
        f"Leaving out {counted(summary.retweets, 'repost')} and "
        f"{counted(summary.copies, 'duplicate row')} left {counted(overall['posts'], 'post')}"
        f"{authors} on {counted(len(summary.by_drug), 'drug')}{days}."
    ]
    if summary.unit == "posts":
        sentences.append("Authors were unknown, so each post was counted as one person.")
    elif summary.anonymous:
        sentences.append(f"Each post with no author ({summary.anonymous:,}) counted as one person.")
    return sentences


def _rates(summary: "Summary") -> list[str]:
    intervals = (
        "with 95% Wilson intervals"
        f"{' that allow for clustering by author' if summary.unit == 'people' else ''}"
    )
    if not summary.labelled_posts:
        return [
            f"Rates are counted shares of the model's labels, {intervals}; they are not corrected "
            "for the model's errors."
        ]
    sentences = [
        f"A stratified random sample of {counted(summary.labelled_posts, 'post')} was labelled on "
        "a sheet that hid the model's answers. Rates of use, intake and reactions are "
        f"prediction-powered estimates from it, {intervals}; all counts are the model's."
    ]
    measures = [
        f"{row['outcome']} {row['measure'].replace('_', ' ')} {row['value']:.2f} "
        f"({row['low']:.2f} to {row['high']:.2f})"
        for row in summary.accuracy.to_pylist()
        if row["value"] is not None and not row["measure"].endswith("agreement")
    ]
    return sentences + ([f"The sample gave {', '.join(measures)}."] if measures else [])


def _analyses(summary: "Summary") -> list[str]:
    settings = summary.settings
    comparator = ", ".join(settings.comparator or ["all other drugs in the analysis"])
    among = "who used a drug" if settings.signals_among == "users" else "who named a reaction"
    return [
        "A person's status for a drug is their latest statement about their own use.",
        "A switch is a stop with another drug of the same class or reason taken in that post or "
        f"within {counted(settings.switch_days, 'day')}.",
        f"Reporting odds ratios compare each drug with {comparator} among those {among}, with one "
        f"report for each person and drug, for reactions that {settings.min_count} or more named.",
        "A signal has a lower 95% limit above 1 and passes Fisher's one-sided exact test at a "
        f"false discovery rate of {settings.fdr * 100:g}% (Benjamini–Hochberg).",
    ]
