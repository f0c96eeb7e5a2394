"""How often the intervals hold the truth, when both the people and the sheet are drawn afresh."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..figures import RATES, outcome_columns, posts_of, rates_of
from ..frames import Frame, Groups, count, take
from ..sampling import Design
from ..scan_reader import ScanReader
from ..scan_rows import ScanRows, read_scan
from ..validation import OUTCOMES, label_columns

_DRUGS = 5
_MOST_POSTS_BY_ONE_AUTHOR = 30


@dataclass(frozen=True)
class Population:
    scan: pa.Table
    truth: np.ndarray  # (outcomes, rows); NaN where the labels do not say


@dataclass(frozen=True)
class Result:
    """Of the trials in which a rate was given."""

    rate: str
    scope: str
    true: float
    counted: float
    estimated: float
    given: float
    coverage: float
    counted_coverage: float
    width: float
    labels_worth: float  # Labels without the model that would be as accurate, for each one used


def measure_coverage(
    population: Population, rates: list[str], *, people: int, labels: int, trials: int
) -> Iterator[Result]:
    """Overall, and pooled over the commonest drugs, on the posts that have the needed labels."""
    generator = np.random.default_rng(0)
    scan, truth = _with_authors(population, rates, generator)
    commonest = np.argsort(-count(scan.rows["drug"], len(scan.drugs)))[:_DRUGS]
    line_of_drug = np.full(len(scan.drugs), -1, np.int32)
    line_of_drug[commonest] = range(len(commonest))
    scopes = {"overall": np.zeros_like(line_of_drug), "by drug": line_of_drug}

    true = {scope: _true_rates(scan.rows, truth, lines) for scope, lines in scopes.items()}
    records = defaultdict(list)
    for trial in range(trials):
        drawn, its_truth = _draw_people(scan, truth, people, generator)
        design = Design.of(drawn)
        on_sheet = np.full_like(its_truth, np.nan)
        sheet = design.draw(labels, trial)
        on_sheet[:, sheet] = its_truth[:, sheet]
        labelled = drawn.rows | label_columns(design, on_sheet)
        unstratified = replace(design, strata=np.zeros_like(design.strata)).draw(labels, trial)
        for scope, lines in scopes.items():
            posts = _posts(labelled, lines)
            estimates = rates_of(posts, lines.max() + 1, rates)
            del posts["stratum"]
            counted = rates_of(posts, lines.max() + 1, rates)
            in_scan = _true_rates(drawn.rows, its_truth, lines)
            alone = _true_rates(take(drawn.rows, unstratified), its_truth[:, unstratified], lines)
            for rate in rates:
                row = [*estimates[rate], *counted[rate], in_scan[rate], alone[rate]]
                records[rate, scope].append(np.stack([true[scope][rate], *row]))
    for (rate, scope), rows in sorted(records.items(), key=lambda item: rates.index(item[0][0])):
        yield _result(rate, scope, np.concatenate(rows, axis=1))


def _result(rate: str, scope: str, records: np.ndarray) -> Result:
    is_given = ~np.isnan(records).any(axis=0)
    records = records[:, is_given] if is_given.any() else records * np.nan
    true, value, low, high, counted, counted_low, counted_high, in_scan, alone = records
    return Result(
        rate,
        scope,
        true=true.mean(),
        counted=counted.mean(),
        estimated=value.mean(),
        given=is_given.mean(),
        coverage=((low <= true) & (true <= high)).mean(),
        counted_coverage=((counted_low <= true) & (true <= counted_high)).mean(),
        width=(high - low).mean(),
        labels_worth=((alone - in_scan) ** 2).mean() / ((value - in_scan) ** 2).mean(),
    )


def _with_authors(
    population: Population, rates: list[str], generator: np.random.Generator
) -> tuple[ScanRows, np.ndarray]:
    """A few authors write many posts, and one author's posts are alike in drug, use and error."""
    scan = read_scan(ScanReader(population.scan, will_fetch=False))
    rows, truth = scan.rows | outcome_columns(scan.rows), population.truth[:, scan.rows["position"]]
    needed = [OUTCOMES.index(outcome) for rate in rates for outcome in RATES[rate] if outcome]
    is_kept = ~np.isin(rows["post"], rows["post"][np.isnan(truth[needed]).any(axis=0)])
    rows, truth = take(rows, is_kept), np.nan_to_num(truth[:, is_kept])

    posts, first = np.unique(rows["post"], return_index=True)
    traits = 8 * rows["drug"] + 4 * truth[0] + 2 * truth[needed[0]] + rows[OUTCOMES[needed[0]]]
    order = np.argsort(traits[first] + generator.normal(0, 2, len(posts)))
    sizes = np.minimum(generator.zipf(2.2, len(posts)), _MOST_POSTS_BY_ONE_AUTHOR)
    author = np.empty(len(posts), np.int32)
    author[order] = np.repeat(np.arange(len(posts)), sizes)[: len(posts)]
    rows["person"] = author[np.searchsorted(posts, rows["post"])]
    return replace(scan, rows=rows), truth


def _draw_people(
    scan: ScanRows, truth: np.ndarray, people: int, generator: np.random.Generator
) -> tuple[ScanRows, np.ndarray]:
    """With replacement: an author who is drawn twice stands for two people."""
    order = np.argsort(scan.rows["person"], kind="stable")
    sizes = np.bincount(scan.rows["person"])
    authors = generator.integers(len(sizes), size=people)
    person = np.repeat(np.arange(people, dtype=np.int32), sizes[authors])
    within = np.arange(len(person)) - np.searchsorted(person, person)
    chosen = order[(sizes.cumsum() - sizes)[authors][person] + within]
    rows = take(scan.rows, chosen)
    post = np.cumsum((within == 0) | (np.diff(rows["post"], prepend=-1) != 0), dtype=np.int32) - 1
    names = scan.names | {"post": pa.arange(0, len(post)).cast(pa.string())}
    return replace(scan, rows=rows | {"person": person, "post": post}, names=names), truth[
        :, chosen
    ]


def _lines(rows: Frame, line_of_drug: np.ndarray) -> Frame:
    index = np.flatnonzero(line_of_drug[rows["drug"]] >= 0)
    return {"index": index, "line": line_of_drug[rows["drug"][index]]}


def _posts(rows: Frame, line_of_drug: np.ndarray) -> Frame:
    return posts_of(rows, _lines(rows, line_of_drug))


@np.errstate(all="ignore")
def _true_rates(rows: Frame, truth: np.ndarray, line_of_drug: np.ndarray) -> dict[str, np.ndarray]:
    index, line = _lines(rows, line_of_drug).values()
    posts = Groups(line, rows["post"][index])
    flags = {name: posts.any(true[index] > 0) for name, true in zip(OUTCOMES, truth, strict=True)}

    def total(outcome: str | None) -> np.ndarray:
        return count(posts.same(line), line_of_drug.max() + 1, flags[outcome] if outcome else None)

    return {rate: total(part) / total(whole) for rate, (part, whole) in RATES.items()}
