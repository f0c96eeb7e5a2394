"""Changes to a post that leave its labels true."""

from collections.abc import Sequence

import numpy as np

from ...model import DrugUseTokenizer
from ...model.marking_drug_use import NO_DRUG, Span, is_mark, mark_ids
from ...model.text_medintake import UNKNOWN_WORD_ID
from .examples import Example, Targets
from .labels import LabelledPost, Phrases


def with_names_shown(tokenizer: DrugUseTokenizer, example: Example, drug: int) -> Example:
    """Only the drug's first spelling is hidden. A name stays one word, so that tags still fit."""
    post = example.post
    marks = np.flatnonzero(post.drugs != NO_DRUG)
    names = np.array([post.text[start:end].lower() for start, end in post.spans[marks].tolist()])
    is_hidden = names == names[post.drugs[marks].tolist().index(drug)]
    drugs = np.full_like(post.drugs, NO_DRUG)
    drugs[marks[is_hidden]] = 0

    ids, places = post.ids.copy(), np.flatnonzero(is_mark(post.ids))
    ids[places[is_hidden]] = mark_ids(drugs[marks[is_hidden]], post.spans[marks[is_hidden], 1])
    pieces = np.split(ids, np.stack([places, places + 1], axis=1).ravel())
    for index in np.flatnonzero(~is_hidden):
        if shown := tokenizer.backend_tokenizer.encode(str(names[index])).ids:
            later_words = np.flatnonzero(np.array(shown) >= UNKNOWN_WORD_ID)[1:]
            pieces[2 * index + 1] = np.array(shown[: min(later_words, default=None)], ids.dtype)
    return example._replace(
        post=post._replace(ids=np.concatenate(pieces), drugs=drugs),
        targets=Targets._make(part[[drug]] for part in example.targets),
    )


def surrounded(post: LabelledPost, before: str, after: str) -> LabelledPost:
    """Between other text."""

    def moved(places: Sequence[Span]) -> list[Span]:
        return [(start + len(before), end + len(before)) for start, end in places]

    def all_moved(phrases: Phrases | None) -> Phrases | None:
        return phrases and list(map(moved, phrases))

    drugs = [
        d._replace(at=moved(d.at), reactions=all_moved(d.reactions), reasons=all_moved(d.reasons))
        for d in post.drugs
    ]
    return LabelledPost(before + post.text + after, drugs)


def joined(first: LabelledPost, between: str, second: LabelledPost) -> LabelledPost:
    """Each drug keeps its own labels, whatever is said of the others."""
    text, later_drugs = surrounded(second, first.text + between, "")
    return LabelledPost(text, [*first.drugs, *later_drugs])
