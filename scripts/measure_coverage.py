"""Measure how often validated rates cover the truth, and how many labels the model saves."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake.surveillance.study.checks import labelled_scan
from hf_medintake.surveillance.study.checks.coverage import measure_coverage

# Fewer posts have an intake label, so its rate is measured apart.
RATES = (["use_rate", "used_reaction_rate"], ["intake_rate"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--errors", type=float, help="simulate a model that errs this often")
    parser.add_argument("--splits", nargs="+", default=["validation", "test"])
    parser.add_argument("--people", type=int, default=2000, help="in each scan")
    parser.add_argument("--labels", type=int, default=500, help="rows on each sheet")
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()

    posts = labelled_scan.labelled_posts(arguments.corpora, arguments.splits)
    if arguments.errors is None:
        population = labelled_scan.scanned(posts)
    else:
        population = labelled_scan.with_simulated_errors(posts, arguments.errors)
    print(f"{len(posts):,} posts, {len(population.scan):,} rows\n")
    print(
        "| Rate | True | Counted | Its coverage | Validated | Its coverage | Width | Given "
        "| A label is worth |\n" + "| --- " * 9 + "|"
    )
    sizes = {name: getattr(arguments, name) for name in ("people", "labels", "trials")}
    for rates in RATES:
        for r in measure_coverage(population, rates, **sizes):
            print(
                f"| `{r.rate}`, {r.scope} | {r.true:.1%} | {r.counted:.1%} "
                f"| {r.counted_coverage:.0%} | {r.estimated:.1%} | {r.coverage:.1%} "
                f"| {100 * r.width:.0f} | {r.given:.0%} | {r.labels_worth:.1f} |"
            )


if __name__ == "__main__":
    main()
