"""What is known of each drug in a post, with the places of its names and phrases."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...data.corpus.drug_labels import DrugLabel
from ...drugs import DrugFinder, Mention
from ...model.marking_drug_use import Span, places_of

# Each phrase, with the places where it occurs
Phrases = Sequence[Sequence[Span]]


class LabelledDrug(NamedTuple):
    """`at` is empty for a drug that the post is about but never names. `None` is not labelled."""

    at: Sequence[Span]
    status: str | None = None
    label: str | None = None
    reactions: Phrases | None = None
    reasons: Phrases | None = None
    reacted: bool | None = None  # Where that is known and the words are not

    @property
    def has_reaction(self) -> bool | None:
        return self.reacted if self.reactions is None else bool(self.reactions)


class LabelledPost(NamedTuple):
    text: str
    drugs: Sequence[LabelledDrug]


def unlabelled_posts(finder: DrugFinder, texts: Sequence[str]) -> list[LabelledPost]:
    """The posts that name a drug, with their drugs' places."""
    found = zip(texts, finder.find(texts), strict=True)
    return [LabelledPost(text, _unlabelled(mentions)) for text, mentions in found if mentions]


def located(finder: DrugFinder, labels: Sequence[DrugLabel]) -> list[LabelledPost]:
    """A post for each label. Its drug is first, and the others are there to be hidden."""
    posts = []
    for label, mentions in zip(labels, finder.find([x.text for x in labels]), strict=True):
        written = places_of(label.drug, label.text)
        named = finder.drug_named(label.drug)
        drugs = {m.drug for m in mentions if (m.start, m.end) in written}
        drugs = drugs or {named.drug if named else ""}
        at = [(m.start, m.end) for m in mentions if m.drug in drugs] or written
        others = [m for m in mentions if not any(overlap((m.start, m.end), own) for own in at)]
        drug = LabelledDrug(
            at,
            label.status,
            label.label,
            _phrases(label.reaction_mentions, label.text),
            _phrases(label.reasons, label.text),
            None if label.reaction_mentions is None else bool(label.reaction_mentions),
        )
        posts.append(LabelledPost(label.text, [drug, *_unlabelled(others)]))
    return posts


def overlap(one: Sequence[int], other: Sequence[int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _unlabelled(mentions: Iterable[Mention]) -> list[LabelledDrug]:
    places: dict[str, list[Span]] = {}
    for mention in mentions:
        places.setdefault(mention.drug, []).append((mention.start, mention.end))
    return [LabelledDrug(at) for at in places.values()]


def _phrases(written: Sequence[str] | None, text: str) -> Phrases | None:
    """If an annotator used words of their own, the post's words are not known."""
    places = [places_of(phrase, text) for phrase in written or ()]
    return places if written is not None and all(places) else None
