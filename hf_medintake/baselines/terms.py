"""Looking for drug terms in posts, and the corrector of the UZH system description, section 4."""

from collections.abc import Collection, Sequence

import numpy as np

from ..drugs.mining import phrases
from ..drugs.words import words
from ..errors import MedIntakeError
from ..metric.scores import positive_ids


def terms_in(text: str, terms: Collection[str]) -> list[str]:
    return [phrase for phrase in phrases(words(text)) if phrase in terms]


def mention_class(labels: Sequence[str], positives: Sequence[str] | None) -> int:
    """The class that the corrector gives to a post with a listed name."""
    positive = positive_ids(labels, positives)
    if len(labels) != 2 or len(positive) != 1:
        raise MedIntakeError(
            "`corrector=True` is for the drug-mention task: it needs two classes, one `positive=`"
        )
    return positive[0]


def correct(
    predictions: Sequence[int], texts: Sequence[str], names: Collection[str], mention: int
) -> list[int]:
    """A post with one of `names` mentions a drug, whatever the system said."""
    return np.where([bool(terms_in(text, names)) for text in texts], mention, predictions).tolist()
