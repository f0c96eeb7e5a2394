"""Measure what the scan says of each drug, from raw text. Needs the `rebuild` extra."""

from argparse import ArgumentParser
from pathlib import Path

from hf_medintake import Scanner
from hf_medintake.data import LABELS, read_labelled
from hf_medintake.training.bundled.corpora import rows
from hf_medintake.training.bundled.drug_use_labels import GLP1_FORUMS, forum_rows
from hf_medintake.training.bundled.drug_use_measures import (
    forum_pairs,
    rows_by_post,
    tweet_span_scores,
)
from hf_medintake.training.drug_use.labels import LabelledDrug
from hf_medintake.training.drug_use.scoring import MISSED, drug_use_scores

BEHAVIOUR = Path(__file__).parents[1] / "tests" / "behaviour"
LONG = 1_100
MEASURES = ("status", "stopped", "has_reaction", "reactions", "reasons", "label")
PARTS = ("forums", "tweets", "intake", "cases")


def show(name: str, scores: dict) -> None:
    low, high = scores["f1_interval"]
    print(
        f"{name:44} F1 {scores['f1']:.3f} ({low:.3f} to {high:.3f}), precision "
        f"{scores['precision']:.3f}, recall {scores['recall']:.3f}, {scores['labels']:,} labels"
    )


def forums(scanner: Scanner, corpora: Path, split: str) -> None:
    posts = [post for post in forum_rows(corpora, split) if "drugs" in post]
    by_post = forum_pairs(scanner.scan, posts)
    for group, is_in, measures in [
        ("Forums", lambda post: True, MEASURES),
        ("Short posts", lambda post: len(post["text"]) <= LONG, MEASURES[:1]),
        ("Long posts", lambda post: len(post["text"]) > LONG, MEASURES[:1]),
        ("GLP-1 forums", lambda post: post["forum"] in GLP1_FORUMS, MEASURES[:4]),
        ("Other forums", lambda post: post["forum"] not in GLP1_FORUMS, MEASURES[:4]),
    ]:
        chosen = zip(posts, by_post, strict=True)
        scores = drug_use_scores([pair for post, pairs in chosen if is_in(post) for pair in pairs])
        for measure in measures:
            show(f"{group}: {measure}", scores[measure])
    answers = [answer for pairs in by_post for gold, answer in pairs if gold.status]
    print(f"Drugs missed: {answers.count(MISSED) / len(answers):.1%}")
    stopped = [answer for pairs in by_post for gold, answer in pairs if gold.status == "stopped"]
    print(f"Stopped, yet intake: {sum(a.label == LABELS[0] for a in stopped)} of {len(stopped)}")


def tweets(scanner: Scanner, corpora: Path, split: str) -> None:
    show("Tweets: reactions", tweet_span_scores(scanner.scan, rows(corpora, f"reactions/{split}")))
    if split == "test":
        denied = rows_by_post(scanner.scan, [r["text"] for r in rows(corpora, "reactions/denied")])
        flagged = sum(any(row["reactions"] for row in found) for found in denied)
        print(f"Denied reactions flagged: {flagged / len(denied):.1%} of {len(denied)}")


def intake(scanner: Scanner, corpora: Path, split: str) -> None:
    """The row of the drug that the corpus names; where it names none, the row nearest to intake."""
    gold = read_labelled(corpora / "intake").splits[split].to_pylist()
    pairs = []
    for tweet, found in zip(
        gold, rows_by_post(scanner.scan, [t["text"] for t in gold]), strict=True
    ):
        named = scanner.finder.drug_named(tweet.get("drug_mention"))
        own = [row for row in found if named and row["drug"] == named.drug] or found
        label = min((row["label"] for row in own), key=LABELS.index, default=LABELS[-1])
        pairs.append(
            (LabelledDrug([], label=LABELS[tweet["label"]]), LabelledDrug([], label=label))
        )
    show("Intake tweets: label", drug_use_scores(pairs)["label"])


def cases(scanner: Scanner, corpora: Path, split: str) -> None:
    if split == "test":
        by_post = forum_pairs(scanner.scan, rows(BEHAVIOUR, "status_cases"))
        show("Plain cases: status", drug_use_scores([p for ps in by_post for p in ps])["status"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", help="default: the bundled model")
    parser.add_argument("--accurate", action="store_true")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--test", action="store_true", help="for reporting only, never to choose")
    arguments = parser.parse_args()
    scanner = Scanner(model=arguments.model, accurate=arguments.accurate)
    for part in (forums, tweets, intake, cases):
        if part.__name__ in arguments.only:
            part(scanner, arguments.corpora, "test" if arguments.test else "validation")


if __name__ == "__main__":
    main()
