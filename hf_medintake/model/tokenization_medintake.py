"""The tokenizer, as transformers sees it."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from transformers import BatchEncoding, PreTrainedTokenizerFast

from .text_medintake import FIRST_WORD_ID, PAD_TOKEN, WORD_START, build_backend

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Long numbers are phone numbers, dates and ids: they identify people and do not generalise.
_LONG_NUMBER = re.compile(r"\d{4}")
_LONGEST_WORD = 30


def without_surrogates(text: Any) -> Any:
    """Half an emoji is common in truncated posts, and `tokenizers` refuses it."""
    if isinstance(text, str):
        return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)
    if isinstance(text, list | tuple):
        return type(text)(map(without_surrogates, text))
    return text


class MedIntakeTokenizer(PreTrainedTokenizerFast):
    """A word-level fast tokenizer that spells out unknown words for the char-CNN."""

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    _auto_class = "AutoTokenizer"

    @classmethod
    def from_words(cls, words: Iterable[str] = ()) -> Self:
        """A tokenizer that knows exactly these normalised words."""
        return cls(
            tokenizer_object=build_backend(words), pad_token=PAD_TOKEN, split_special_tokens=True
        )

    @classmethod
    def train(cls, texts: Iterable[str], *, max_words: int = 30_000, min_posts: int = 2) -> Self:
        """Learn the commonest words that occur in at least `min_posts` different posts.

        Copies of a post, such as retweets, count once, so no word peculiar to one post is kept.
        """
        if min_posts < 2:
            raise ValueError("min_posts must be at least 2: rarer words can identify a post")
        return cls.from_words(
            word
            for word, posts in cls.from_words().count_posts(texts).most_common(max_words)
            if posts >= min_posts
        )

    def train_new_from_iterator(
        self, text_iterator: Iterable[str | list[str]], vocab_size: int, **kwargs: Any
    ) -> Self:
        """`train` under its usual name; the inherited method would learn sub-word merges."""
        batches = ([texts] if isinstance(texts, str) else texts for texts in text_iterator)
        max_words = max(vocab_size - len(self.from_words()), 0)
        return self.train(
            (text for batch in batches for text in batch), max_words=max_words, **kwargs
        )

    def split_words(self, text: str) -> list[str]:
        """The normalised words of a post, known or not."""
        backend = self.backend_tokenizer
        normalised = backend.normalizer.normalize_str(without_surrogates(text))
        pieces = backend.pre_tokenizer.pre_tokenize_str(normalised)
        return [piece.removeprefix(WORD_START) for piece, _ in pieces]

    def count_posts(self, texts: Iterable[str]) -> Counter[str]:
        """For each word fit for a vocabulary, the number of different posts that it occurs in."""
        counts: Counter[str] = Counter()
        seen = set()
        for text in texts:
            words = list(dict.fromkeys(self.split_words(text)))
            wording = hash(tuple(word for word in words if word[0].isalpha() and word != "rt"))
            if wording not in seen:
                seen.add(wording)
                counts.update(
                    word
                    for word in words
                    if len(word) <= _LONGEST_WORD and not _LONG_NUMBER.search(word)
                )
        return counts

    @property
    def words(self) -> list[str]:
        """The known words in id order, starting at `FIRST_WORD_ID`."""
        tokens = self.convert_ids_to_tokens(list(range(FIRST_WORD_ID, len(self))))
        return [token.removeprefix(WORD_START) for token in tokens]

    def _get_padding_truncation_strategies(self, *args: Any, **kwargs: Any) -> Any:
        strategies = super()._get_padding_truncation_strategies(*args, **kwargs)
        if kwargs.get("padding") == "max_length" and strategies[2] is None:
            # transformers would pad nothing, and training would fail much later.
            raise ValueError("this model has no longest input: give max_length, or padding=True")
        return strategies

    def _encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        return super()._encode_plus(
            without_surrogates(text), without_surrogates(text_pair), **kwargs
        )
