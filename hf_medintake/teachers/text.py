"""A post as a teacher reads it."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import TYPE_CHECKING

from ..model.marking_drug_use import NO_DRUG, MarkedPost
from ..model.text_medintake import URL, build_normalizer

if TYPE_CHECKING:
    from transformers import BatchEncoding, PreTrainedTokenizerBase

MOST_TOKENS = 512
# Encoders know this word, and it is as long as the placeholder, so offsets stay true.
_URL_WORD = "https"

_normalizer = build_normalizer(lowercase=False)


def tidy(text: str) -> str:
    """The student's clean-up, with capitals kept: encoders were pretrained with them."""
    return " ".join(_normalizer.normalize_str(text).split())


def tokenize_tidied(tokenizer: "PreTrainedTokenizerBase", texts: Sequence[str]) -> "BatchEncoding":
    texts = [text.replace(URL, _URL_WORD) for text in texts]
    most_tokens = min(tokenizer.model_max_length, MOST_TOKENS)
    return tokenizer(texts, truncation=True, max_length=most_tokens)


def with_names_hidden(post: MarkedPost) -> tuple[str, list[int]]:
    """The post with "DrugA", "DrugB" for its drugs, and where each word's last character is."""
    letters: dict[int, str] = {}
    parts: list[str] = []
    ends, size, done = [], 0, 0
    for (start, end), drug in zip(post.spans.tolist(), post.drugs.tolist(), strict=True):
        gap = post.text[done:start]
        part = "\n" if "\n" in gap else " " if gap or (parts and not done) else ""
        if drug == NO_DRUG:
            part += _tidy_word(post.text[start:end])
        else:
            letter = letters.setdefault(drug, ascii_uppercase[len(letters) % 26])
            part += f"Drug{letter}" if end else f"About Drug{letter}:"
        parts.append(part)
        size, done = size + len(part), end
        ends.append(size - 1)
    return "".join(parts), ends


@lru_cache(maxsize=1 << 16)
def _tidy_word(word: str) -> str:
    return tidy(word).replace(URL, _URL_WORD) or "."
