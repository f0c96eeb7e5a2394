"""The committed per-drug labels, joined with the corpora's text, and with their human labels."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...data import LABELS, read_labelled
from ...data.corpus.seen import fingerprints
from ...drugs import DrugFinder
from ...model.decoding_drug_use import USED
from ..drug_use.examples import LabelledDrug, LabelledPost, unlabelled_posts
from .corpora import rows

LABEL_FOLDER = Path(__file__).with_name("labels")
GLP1_FORUMS = frozenset({"Ozempic", "Semaglutide", "WegovyWeightLoss"})
_SCORED = ("reactions/validation", "reactions/test", "reactions/denied", "adr/test")


def key(text: str) -> str:
    """Names a post in a file of labels, without holding any of it."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def forum_split(text: str) -> str:
    return {0: "test", 1: "validation"}.get(int(key(text), 16) % 8, "train")


def forum_rows(corpora: Path, split: str) -> list[dict]:
    """A split's posts, each with its `forum`, and its `drugs` and `about` if it is labelled."""
    labels = {row["key"]: row for row in rows(LABEL_FOLDER, "forums")}
    posts = {row["key"]: row for row in rows(corpora, "forums")}.values()
    return [p | labels.get(p["key"], {}) for p in posts if forum_split(p["text"]) == split]


def labelled_posts(records: Iterable[dict]) -> list[LabelledPost]:
    """Those that are labelled with at least one drug."""
    return [
        LabelledPost(record["text"], [LabelledDrug(**drug) for drug in record["drugs"]])
        for record in records
        if record.get("drugs")
    ]


def written(kind: str) -> list[LabelledPost]:
    return labelled_posts(rows(LABEL_FOLDER, f"written_{kind}"))


def labelled_tweets(corpora: Path) -> list[LabelledPost]:
    """Training tweets with whatever is known of them. People's labels win over a model's."""
    intake = read_labelled(corpora / "intake").splits["train"].to_pylist()
    gold = {row["text"].strip(): LABELS[row["label"]] for row in intake}
    has_reaction = {row["text"]: bool(row["label"]) for row in rows(corpora, "adr/train")}
    spans = {row["text"]: row["spans"] for row in rows(corpora, "reactions/train")}
    others = [row["text"] for row in rows(corpora, "drug_mention/train")]
    texts = unscored(corpora, list(dict.fromkeys([*gold, *spans, *has_reaction, *others])))

    labels = {row["key"]: row for row in rows(LABEL_FOLDER, "tweets")}
    posts = labelled_posts({"text": t, **labels[key(t)]} for t in texts if key(t) in labels)
    rest = [t for t in texts if key(t) not in labels and (t in gold or spans.get(t) == [])]
    posts += unlabelled_posts(DrugFinder(), rest)
    for post in posts:
        if post.text in spans:
            post.drugs[:] = _with_spans(post.drugs, spans[post.text])  # type: ignore[index]
        if post.text in gold and (len(post.drugs) == 1 or gold[post.text] == LABELS[-1]):
            post.drugs[:] = [drug._replace(label=gold[post.text]) for drug in post.drugs]  # type: ignore[index]
    return posts


def unscored(corpora: Path, texts: Sequence[str]) -> list[str]:
    """`texts`, less copies of the tweets that settings are chosen or results reported on."""
    scored = [row["text"] for name in _SCORED for row in rows(corpora, name)]
    forbidden = set(fingerprints(scored).tolist())
    return [
        t for t, f in zip(texts, fingerprints(texts).tolist(), strict=True) if f not in forbidden
    ]


def _with_spans(drugs: Sequence[LabelledDrug], spans: list[dict]) -> Iterator[LabelledDrug]:
    """The annotators marked a tweet's reactions, and not which drug each belongs to."""
    reactions = [[(span["start"], span["end"])] for span in spans]
    blamed = [d for d in drugs if d.reactions] or [d for d in drugs if d.status in USED]
    return (drug._replace(reactions=reactions if drug in blamed else []) for drug in drugs)
