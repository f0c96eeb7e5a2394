"""Measure the drug finder on labelled forum posts. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake import DrugFinder
from hf_medintake.training.bundled.names.corpora import forum_posts
from hf_medintake.training.bundled.names.measure import measure


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--test", action="store_true", help="for reporting only, never to choose")
    arguments = parser.parse_args()
    posts = forum_posts(arguments.corpora, "test" if arguments.test else "validation")
    print(f"{len(posts):,} posts")
    for name, (right, count) in measure(DrugFinder(), posts).items():
        print(f"{name}: {right / count:.1%} of {count:,}")


if __name__ == "__main__":
    main()
