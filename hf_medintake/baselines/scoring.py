"""From the systems' predictions to the rows of the comparison."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ..metric.scores import positive_ids, score
from ..metric.uncertainty import interval, p_value, resampled_f1
from ..training.splits import fingerprints_of
from .outcomes import Outcome
from .rounds import Round

Row = dict[str, Any]
Runs = list[list[Outcome]]  # By seed, then by round

_REFERENCE = "full"


def score_systems(
    results: dict[str, Runs], rounds: list[Round], labels: Sequence[str], positives: Sequence[str]
) -> list[Row]:
    """Scores are means over seeds. Each system is tested against `full`, or else the first."""
    gold = np.concatenate([round_.scored["label"].to_numpy() for round_ in rounds])
    is_new = np.concatenate([_is_new(round_) for round_ in rounds])
    classes = positive_ids(labels, positives)

    def mean_of(name: str, seeds: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        return fmean(score(seed[rows], gold[rows], labels, positives)[name] for seed in seeds)

    predictions = {
        system: np.array([np.concatenate([o.predictions for o in seed]) for seed in runs])
        for system, runs in results.items()
    }
    resampled = {
        system: resampled_f1(seeds, gold, classes=len(labels), positives=classes)
        for system, seeds in predictions.items()
    }
    reference = _REFERENCE if _REFERENCE in results else next(iter(results))

    rows = []
    for system, runs in results.items():
        seeds, differences = predictions[system], resampled[system] - resampled[reference]
        by_run = [
            score(outcome.predictions, round_.scored["label"], labels, positives)["f1"]
            for seed in runs
            for outcome, round_ in zip(seed, rounds, strict=True)
        ]
        paired = {
            "difference": mean_of("f1", seeds) - mean_of("f1", predictions[reference]),
            "difference_interval": interval(differences),
            "p_value": p_value(differences),
        }
        rows.append(
            {"system": system}
            | {name: mean_of(name, seeds) for name in ("precision", "recall", "f1")}
            | {"f1_interval": interval(resampled[system]), "against": reference}
            | (dict.fromkeys(paired) if system == reference else paired)
            | {
                "f1_by_run": by_run,
                "f1_deviation": stdev(by_run) if len(by_run) > 1 else None,
                "f1_without_training_texts": mean_of("f1", seeds, is_new) if is_new.any() else None,
                "posts": len(gold),
            }
            | _costs([outcome for seed in runs for outcome in seed])
        )
    return rows


def _is_new(round_: Round) -> np.ndarray:
    learnt = np.concatenate([fingerprints_of(rows) for rows in round_.split])
    return ~np.isin(fingerprints_of(round_.scored), learnt)


def _costs(outcomes: list[Outcome]) -> Row:
    posts = sum(len(outcome.predictions) for outcome in outcomes)
    return {
        "training_seconds": fmean(outcome.training_seconds for outcome in outcomes),
        "training_cpu_seconds": fmean(outcome.training_cpu_seconds for outcome in outcomes),
        "posts_per_second": posts / sum(outcome.predicting_seconds for outcome in outcomes),
    }
