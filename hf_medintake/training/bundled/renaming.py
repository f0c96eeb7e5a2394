"""Posts whose drugs have names that training never saw."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import pyarrow as pa

from .corpora import SOURCES, is_held_out, texts
from .drug_words import WORD, DrugWords, misspell, words

# Brands sold outside the English-speaking world; the list is model-written.
_FOREIGN = """
alvedon algifor biogesic buscapina citramon dafalgan dolex doliprane dolormin dorflex efferalgan
enantyum espidifen frenadol gelocatil grippostad ibumetin ipren lexotanil loxonin neosaldina nimesil
nolotil novalgina panodil paralen pentalgin spasfon tachipirina tafil tempra termalgin thomapyrin
"""


def renamed(corpora: Path, train: pa.Table, posts: pa.Table) -> dict[str, list[str]]:
    """The texts of `posts` three times: with new, foreign and misspelt names."""
    drugs, random = DrugWords(corpora), Random(0)
    taught = train["text"].to_pylist() + [text for name in SOURCES for text in texts(corpora, name)]
    seen = {word for text in taught for word in words(text)}
    seen.update(name for name in drugs.catalogue if not is_held_out(name))
    new = [name for name in drugs.catalogue if name not in seen]
    foreign = [name for name in _FOREIGN.split() if name not in seen]

    def misspelt(name: str) -> str:
        slips = (misspell(name, random, held_out=True) for _ in range(50))
        return next((slip for slip in slips if slip not in seen), random.choice(new))

    def rename(post: dict, new_name: Callable[[str], str]) -> str:
        annotated = [word for word in words(post.get("drug_mention") or "") if len(word) > 3]

        def replace(word: str) -> str:
            is_drug = word.lower() in drugs.names or word.lower() in annotated[:1]
            return new_name(word.lower()) if is_drug else word

        return WORD.sub(lambda match: replace(match[0]), post["text"])

    kinds = {
        "new": lambda _: random.choice(new),
        "foreign": lambda _: random.choice(foreign),
        "misspelt": misspelt,
    }
    return {
        kind: [rename(post, make) for post in posts.to_pylist()] for kind, make in kinds.items()
    }
