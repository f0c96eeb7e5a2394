"""How often the report's 95% intervals hold the true intake rate, against counting labels.

python scripts/measure_prevalence.py CORPORA/intake [--save]
"""

from argparse import ArgumentParser
from collections.abc import Iterator

import numpy as np

from hf_medintake import scan
from hf_medintake.data import LABELS, read_labelled
from hf_medintake.metric.scores import confusion_matrix
from hf_medintake.runtime.checkpoint import locate
from hf_medintake.surveillance.study.rates import ErrorRates
from hf_medintake.surveillance.study.validation import held_out_predictions

BALANCES = [(0.02, 0.08, 0.9), (0.1, 0.6, 0.3), (0.2, 0.3, 0.5), (0.5, 0.25, 0.25), (0.8, 0.1, 0.1)]
SIZES = [10, 50, 250, 10_000]
FEWEST_POSTS_ON_A_DRUG = 50
# A model without errors leaves the plain share of labels, with a binomial interval.
NO_ERRORS = ErrorRates(LABELS, 10**9 * np.eye(len(LABELS), dtype=int))


def draw(
    true: np.ndarray, class_sizes: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Posts to report on, and the others, on which to measure the error rates.

    A scan larger than the whole set cannot be kept apart from them. Then both are drawn
    independently, with replacement.
    """
    is_large = class_sizes.sum() > len(true)
    scanned = np.concatenate(
        [
            generator.choice(np.flatnonzero(true == label), size, replace=is_large)
            for label, size in enumerate(class_sizes)
        ]
    )
    if is_large:
        return scanned, generator.choice(len(true), len(true))
    return scanned, np.setdiff1d(np.arange(len(true)), scanned)


def measure(
    predicted: np.ndarray, true: np.ndarray, balance: tuple[float, ...], size: int, trials: int
) -> str:
    generator = np.random.default_rng(0)
    counts, corrected = [], []
    for class_sizes in generator.multinomial(size, balance, trials):
        scanned, others = draw(true, class_sizes, generator)
        errors = ErrorRates(LABELS, confusion_matrix(predicted[others], true[others]))
        counts.append(np.bincount(predicted[scanned], minlength=len(LABELS)))
        corrected.append(errors.correct(counts[-1][None], "intake")[0])
    cells = [" / ".join(f"{100 * share:.0f}" for share in balance), f"{size:,}"]
    for results in (NO_ERRORS.correct(np.array(counts), "intake"), np.array(corrected)):
        rate, low, high = results.T
        coverage = np.mean((low <= balance[0]) & (balance[0] <= high))
        cells += [f"{rate.mean():.1%}", f"{coverage:.0%}", f"{100 * np.mean(high - low):.0f}"]
    return f"| {' | '.join(cells)} |"


def measure_drugs(texts: list[str], predicted: np.ndarray, true: np.ndarray) -> Iterator[str]:
    """A test of the assumption: each drug's posts, with error rates from the other drugs'."""
    for drug in scan(texts).group_by("drug").aggregate([("row", "list")]).to_pylist():
        if len(rows := drug["row_list"]) >= FEWEST_POSTS_ON_A_DRUG:
            others = confusion_matrix(np.delete(predicted, rows), np.delete(true, rows))
            counts = np.bincount(predicted[rows], minlength=len(LABELS))
            rate, low, high = ErrorRates(LABELS, others).correct(counts[None], "intake")[0]
            yield (
                f"| {drug['drug']} | {len(rows)} | {np.mean(true[rows] == 0):.1%} "
                f"| {counts[0] / len(rows):.1%} | {rate:.1%} | {low:.1%} to {high:.1%} |"
            )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the intake corpus; only its validation split is used")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--save", action="store_true", help="rewrite the model's confusion.json")
    arguments = parser.parse_args()

    model = locate(None)
    texts, predicted, true = held_out_predictions(read_labelled(arguments.corpus), model)
    if arguments.save:
        ErrorRates(LABELS, confusion_matrix(predicted, true)).write(model)
    print(f"{len(true):,} posts. Mean rate, coverage and width: first counted, then corrected.")
    for balance in BALANCES:
        for size in SIZES:
            print(measure(predicted, true, balance, size, arguments.trials))
    print("Drug, posts, and its intake rate: true, counted, corrected, interval.")
    print(*sorted(measure_drugs(texts, predicted, true)), sep="\n")


if __name__ == "__main__":
    main()
