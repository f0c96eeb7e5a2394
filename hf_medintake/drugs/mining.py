"""Further drug terms, from posts that are known to mention a drug (UZH, section 3.1)."""

from collections import Counter
from collections.abc import Collection, Sequence

from .words import ngrams, words

_ORDINARY_WORDS = 20_000
_LONGEST_NAME = 3


def mine_terms(
    texts: Sequence[str], is_positive: Sequence[bool], listed: Collection[str]
) -> set[str]:
    """The uncommon words of positive posts that have no `listed` name.

    The paper's authors then read their list. Here a word must be over twice as common in positive
    posts as in the others, which still leaves symptoms and the like among the drugs.
    """
    from wordfreq import top_n_list  # Slow to import, and a scan has no use for it.

    found: set[str] = set()
    uses: Counter[tuple[str, bool]] = Counter()
    for text, positive in zip(texts, is_positive, strict=True):
        post = words(text)
        uses.update((word, bool(positive)) for word in set(post))
        if positive and not any(phrase in listed for phrase in phrases(post)):
            found.update(word for word in post if word.isalpha() and len(word) > 2)
    found.difference_update(top_n_list("en", _ORDINARY_WORDS))
    return {word for word in found if uses[word, True] > 2 * uses[word, False]}


def phrases(post: Sequence[str]) -> list[str]:
    """Every run of words that is short enough to be a name."""
    return list(ngrams(post, _LONGEST_NAME))
