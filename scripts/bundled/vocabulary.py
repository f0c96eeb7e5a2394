"""The bundled model's words. It is published, so it must name none of the corpora's users."""

import re
from collections.abc import Iterable
from pathlib import Path

from wordfreq import zipf_frequency

from hf_medintake import MedIntakeTokenizer

from .corpora import SOURCES, is_held_out, rows, texts
from .drugs import Drugs

_FEWEST_POSTS = 3


def bundled_tokenizer(
    corpora: Path, drugs: Drugs, gold: list[str], authors: Iterable[str]
) -> MedIntakeTokenizer:
    """`gold` is as written, with its user names."""
    raw = gold + [row["text"] for name in SOURCES for row in rows(corpora, name)]
    users = {name.lower() for name in (*authors, *re.findall(r"@(\w+)", " ".join(raw)))}

    def is_public(word: str) -> bool:
        # Some corpora have lost the @ of their user names, so a word must be known from elsewhere.
        if word in drugs.names or not any(map(str.isalpha, word)):
            return True
        return zipf_frequency(word, "en") >= (3 if word in users else 1.5)

    posts = gold + [text for name in SOURCES for text in texts(corpora, name)]
    held_out = {text for text in texts(corpora, "everyday") if is_held_out(text)}
    counts = MedIntakeTokenizer.from_words().count_posts(p for p in posts if p not in held_out)
    return MedIntakeTokenizer.from_words(
        word for word, count in counts.most_common() if count >= _FEWEST_POSTS and is_public(word)
    )
