"""One epoch of the bundled model's examples, varied at random each time that one is drawn."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Self

from wordfreq import top_n_list, zipf_frequency

from ...teachers.text import tidy
from ..student import DistillationExample, certain
from .corpora import is_held_out, rows, texts
from .drug_words import MEDICATION, WORD, DrugWords, misspell, words

GOLD_REPEATS = 2
MISTYPED_SHARE = 0.15
REWORDED_SHARE = 0.4
LOOK_ALIKES = 14_000
NEGATIVES = 24_000
LONG_POSTS = {3: 1_500, 10: 400, 60: 60}  # Posts joined: how many such an epoch

_NON_INTAKE = 2
_OBJECT = re.compile(
    r"\b(?:took|takes?|taking|need|want|had|got|ate|drank|popped) (?:an? |some |my |two )?([a-z]+)"
)
# Medication in some posts and not in others, so never taught as negative.
_DOUBTFUL = re.compile(
    r"\b(?:shots?|jabs?|implants?|hormones?|testosterone|o?estrogen|caffeine|nicotine|calcium|iron"
    r"|glucose|acid|cream|spray|gel|treatments?|marijuana|cannabis|heroin|cocaine|lithium)\b",
    re.IGNORECASE,
)
_NOUN = re.compile(r"\b(?:an?|some|my|the|two) ([a-z]+)(?=[.,!?]| and | for | to |$)")


def negative(text: str) -> DistillationExample:
    return certain(text, _NON_INTAKE, 3)


def is_drug_free(text: str, drugs: DrugWords) -> bool:
    return not (drugs.named_in(text) or MEDICATION.search(text) or _DOUBTFUL.search(text))


def ordinary_posts(corpora: Path, drugs: DrugWords) -> tuple[list[str], list[str]]:
    """Posts with no sign of medication: from timelines, and from keyword searches."""
    timelines = [text for text in texts(corpora, "everyday") if not is_held_out(text)]
    timelines += [tidy(r["text"]) for r in rows(corpora, "drug_mention/train") if not r["label"]]
    # In a search for drugs, a rare word is often a drug that our list lacks.
    searches = [
        text
        for text in texts(corpora, "unlabelled")
        if all(zipf_frequency(word, "en") > 3.3 for word in words(text))
    ]
    return (
        [text for text in timelines if is_drug_free(text, drugs)],
        [text for text in searches if is_drug_free(text, drugs)],
    )


class Examples(Sequence[DistillationExample]):
    """Draws on the `random` module, which Trainer seeds, saves and restores."""

    def __init__(
        self,
        gold: list[DistillationExample],
        transfer: list[DistillationExample],
        ordinary: tuple[list[str], list[str]],
        drugs: DrugWords,
    ) -> None:
        self.renamed_share, self.used_share = 0.4, 0.4
        self.drugs, (self.timelines, self.searches) = drugs, ordinary
        self.taught = gold * GOLD_REPEATS + transfer
        used = Counter(name for example in self.taught for name in drugs.named_in(example.text))
        self.used_names = sorted(name for name, count in used.items() if count >= 3)
        self.rare_names = [name for name in drugs.catalogue if not is_held_out(name)]

        plain = [text.lower() for text in self.timelines + self.searches]
        nouns = sorted({noun for text in plain for noun in _NOUN.findall(text)})
        self.nouns = [noun for noun in nouns if zipf_frequency(noun, "en") > 2.8]
        things = {noun for noun in self.nouns if zipf_frequency(noun, "en") < 5.3}
        self.objects = [noun for text in plain for noun in _OBJECT.findall(text) if noun in things]
        # Otherwise any rare word, such as "quesadilla", would pass for a drug.
        self.dictionary = [
            word
            for word in top_n_list("en", 45_000)[3_000:]
            if word.isalpha() and word not in drugs.possible_names and is_drug_free(word, drugs)
        ]

        named = [
            example
            for example in self.taught
            if drugs.named_in(example.text) and not MEDICATION.search(example.text)
        ]
        self.intakes = [x.text for x in named if x.probabilities[_NON_INTAKE] < 0.5]
        self.non_intakes = [x.text for x in named if x.probabilities[_NON_INTAKE] > 0.9]
        self.kinds: list[tuple[Callable, object]] = [
            *((self._varied, example) for example in self.taught),
            *[(self._look_alike, None)] * LOOK_ALIKES,
            *[(self._negative, None)] * NEGATIVES,
            *((self._long, size) for size, count in LONG_POSTS.items() for _ in range(count)),
        ]

    def add(self, examples: Iterable[DistillationExample]) -> None:
        self.kinds += [(self._varied, example) for example in examples]

    def add_negatives(self, texts: Sequence[str]) -> None:
        """Hard ones, to be drawn alone and in long posts."""
        self.timelines = self.timelines + list(texts)
        self.kinds += [(negative, text) for text in texts]

    def favour_new_drugs(self, known_words: Iterable[str]) -> Self:
        """From now on, an unknown word where a drug could stand is nearly always a drug."""
        self.renamed_share, self.used_share = 0.55, 0.2
        self.dictionary = sorted(set(self.dictionary).intersection(known_words))
        return self

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, index: int) -> DistillationExample:  # type: ignore[override]
        make, argument = self.kinds[index]
        return make(argument)

    def _varied(self, example: DistillationExample) -> DistillationExample:
        """Another drug, or a typing slip, changes neither the label nor the number of words."""
        text = example.text
        if random.random() < self.renamed_share:
            text = self.drugs.replace(text, self._other_name)
        return example._replace(text=_perhaps(MISTYPED_SHARE, _mistype, text))

    def _other_name(self, name: str) -> str:
        draw = random.random()
        if draw < 0.25:
            return misspell(name, random)
        other = random.choice(self.used_names if draw < 0.25 + self.used_share else self.rare_names)
        return misspell(other, random) if random.random() < 0.2 else other

    def _look_alike(self, _: None) -> DistillationExample:
        """An intake post with ordinary things for its drugs: "took a nap", "need some coffee"."""
        nouns = random.choice([self.nouns, self.objects, self.dictionary, self.dictionary])
        text = random.choice(self.intakes)
        return negative(self.drugs.replace(text, lambda _: random.choice(nouns)))

    def _negative(self, _: None = None) -> DistillationExample:
        posts = self.timelines if random.random() < 0.75 else self.searches
        text = _perhaps(
            REWORDED_SHARE, lambda _: random.choice(self.dictionary), random.choice(posts)
        )
        return negative(_perhaps(MISTYPED_SHARE, _mistype, text))

    def _long(self, size: int) -> DistillationExample:
        """Ordinary posts joined, in half the cases with one about a drug somewhere among them."""
        parts = [self._negative().text for _ in range(size - 1)]
        if random.random() < 0.2:
            parts[random.randrange(len(parts))] = random.choice(self.non_intakes)
        inner = self._varied(random.choice(self.taught)) if random.random() < 0.5 else negative("")
        parts.insert(random.choice([0, size, random.randrange(size)]), inner.text)
        return DistillationExample(" ".join(_sentence(part) for part in parts), inner.probabilities)


def _sentence(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


def _mistype(word: str) -> str:
    """Without slips in ordinary words, every unknown word that the model met would be a drug."""
    return misspell(word, random)


def _perhaps(share: float, change: Callable[[str], str], text: str) -> str:
    """In this share of calls, change one word."""
    long_words = [m for m in WORD.finditer(text) if len(m[0]) > 3 and m[0].isascii()]
    if not long_words or random.random() > share:
        return text
    word = random.choice(long_words)
    return text[: word.start()] + change(word[0]) + text[word.end() :]
