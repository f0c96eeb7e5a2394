"""The committed per-drug labels, joined with the corpora's text, and with their human labels."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...data import LABELS, read_labelled
from ...data.corpus.seen import fingerprints
from ...drugs import DrugFinder
from ...model.decoding_drug_use import USED
from ..drug_use.labels import LabelledDrug, LabelledPost, unlabelled_posts
from .corpora import LABEL_FOLDER, forum_split, key, rows

GLP1_FORUMS = frozenset({"Ozempic", "Semaglutide", "WegovyWeightLoss"})
_SCORED = ("reactions/validation", "reactions/test", "reactions/denied", "adr/test")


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


def all_written() -> list[LabelledPost]:
    """All but those that are learnt last, and the denials, which are for validation."""
    return [post for kind in ("posts", "negation", "forum", "tweets") for post in written(kind)]


def unnamed_posts(forums: Iterable[dict]) -> list[LabelledPost]:
    """Those in which a word such as "meds" is labelled as a name. Hidden, it reads like one."""
    labels = {row["key"]: row for row in rows(LABEL_FOLDER, "forums_unnamed")}
    return labelled_posts(row | labels[row["key"]] for row in forums if row["key"] in labels)


def labelled_tweets(corpora: Path) -> list[LabelledPost]:
    """Training tweets with whatever is known of them. People's labels win over a model's."""
    intake = read_labelled(corpora / "intake").splits["train"].to_pylist()
    gold = {row["text"].strip(): LABELS[row["label"]] for row in intake}
    spans = {row["text"]: row["spans"] for row in rows(corpora, "reactions/train")}
    others = [
        row["text"] for name in ("adr", "drug_mention") for row in rows(corpora, f"{name}/train")
    ]
    texts = unscored(corpora, list(dict.fromkeys([*gold, *spans, *others])))

    labels = {row["key"]: row for row in rows(LABEL_FOLDER, "tweets")}
    posts = labelled_posts({"text": t, **labels[key(t)]} for t in texts if key(t) in labels)
    rest = [t for t in texts if key(t) not in labels and (t in gold or spans.get(t) == [])]
    posts += unlabelled_posts(DrugFinder(), rest)
    return [_with_human_labels(p, gold.get(p.text), spans.get(p.text)) for p in posts]


def unscored(corpora: Path, texts: Sequence[str]) -> list[str]:
    """`texts`, less copies of the tweets that settings are chosen or results reported on."""
    scored = [row["text"] for name in _SCORED for row in rows(corpora, name)]
    forbidden = set(fingerprints(scored).tolist())
    return [
        t for t, f in zip(texts, fingerprints(texts).tolist(), strict=True) if f not in forbidden
    ]


def _with_human_labels(post: LabelledPost, label: str | None, spans: list | None) -> LabelledPost:
    """The annotators labelled a tweet, and did not say which drug a label or reaction is of."""
    drugs = post.drugs
    if spans is not None:
        reactions = [[(span["start"], span["end"])] for span in spans]
        blamed = [d for d in drugs if d.reactions] or [d for d in drugs if d.status in USED]
        drugs = [drug._replace(reactions=reactions if drug in blamed else []) for drug in drugs]
    if label == LABELS[-1] or (label and len(drugs) == 1):
        drugs = [drug._replace(label=label) for drug in drugs]
    return post._replace(drugs=drugs)
