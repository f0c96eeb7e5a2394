"""Measure the matching of reaction phrases to terms. Needs the `rebuild` extra."""

import json
import random
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_medintake import ReactionTerms
from hf_medintake.training.bundled.corpora import rows
from hf_medintake.training.bundled.drug_use_labels import forum_rows

FOLDS = 5


def forum_spans(corpora: Path, split: str) -> list[str]:
    """Each reaction once, however many drugs it is blamed on."""
    return [
        post["text"][start:end]
        for post in forum_rows(corpora, split)
        for start, end in sorted(
            {tuple(at[0]) for drug in post.get("drugs", []) for at in drug["reactions"] if at}
        )
    ]


def measure_bundled(spans: list[str], sample_size: int) -> None:
    started = time.process_time()
    terms = ReactionTerms()
    terms.match(["a phrase to load the speller"])
    loaded = time.process_time()
    found = terms.match(spans)
    rate = len(set(spans)) / (time.process_time() - loaded)
    print(f"Loading: {(loaded - started) * 1000:.0f} ms; distinct phrases a second: {rate:,.0f}")
    print(f"Forum spans that get a term: {sum(map(bool, found)) / len(spans):.1%} of {len(spans)}")
    for index in random.Random(0).sample(range(len(spans)), min(sample_size, len(spans))):
        print(f"{spans[index]!r}\t{found[index]}")


def predict_codes(table: list[dict], phrases: list[dict]) -> list[str | None]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "terms.jsonl"
        records = ({"phrase": row["phrase"], "term": str(row["code"])} for row in table)
        path.write_text("\n".join(map(json.dumps, records)))
        return ReactionTerms(path).match(row["phrase"] for row in phrases)


def measure_own_table(corpora: Path, *, test: bool) -> None:
    train = rows(corpora, "terms/train")
    if test:
        trials = [(train, rows(corpora, "terms/test"))]
    else:
        random.Random(0).shuffle(train)
        trials = [
            ([row for index, row in enumerate(train) if index % FOLDS != fold], train[fold::FOLDS])
            for fold in range(FOLDS)
        ]
    found = [code for table, phrases in trials for code in predict_codes(table, phrases)]
    right = [str(row["code"]) for _, phrases in trials for row in phrases]
    accuracy = sum(a == b for a, b in zip(found, right, strict=True)) / len(right)
    print(f"Own table: accuracy {accuracy:.4f}; no term for {found.count(None)} of {len(right)}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--test", action="store_true", help="for reporting only, never to choose")
    parser.add_argument("--sample", type=int, default=0, help="print this many spans and terms")
    arguments = parser.parse_args()
    split = "test" if arguments.test else "validation"
    measure_bundled(forum_spans(arguments.corpora, split), arguments.sample)
    measure_own_table(arguments.corpora, test=arguments.test)


if __name__ == "__main__":
    main()
