"""`DrugFinder`: the lexicon proposes mentions, and a model settles those that are in doubt."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..data import as_text_array
from ..data.formats.arrays import number_array
from ..data.formats.files import FilePath
from ..errors import MedIntakeError
from ..pretrained import pretrained_path
from ..runtime import Classifier
from .lexicon import Lexicon, Mention
from .names import Entry, Kind, bundled_entries
from .own_names import is_rxnorm, read_names
from .words import spelling, words

Names = FilePath | Mapping[str, str | None] | Iterable[str]

# The model was taught that this made-up word may or may not be a drug, so only its context counts.
STAND_IN = "zyq"
_CONTEXT = 100  # Characters on each side of a doubtful name
_SHORTEST_SURE_NAME = 7


class DrugFinder:
    """`names` adds to the bundled names, and `drugs` keeps only these drugs' mentions."""

    def __init__(
        self,
        *,
        names: Names | None = None,
        drugs: Iterable[str] | None = None,
        threads: int | None = None,
    ) -> None:
        self._threads = threads
        self.own_entries = {} if names is None else self._own_entries(names)
        self.lexicon = Lexicon(bundled_entries() | self.own_entries)
        wanted = [drugs] if isinstance(drugs, str) else drugs
        self.wanted = None if wanted is None else self._drugs_with(wanted)

    def find(self, texts: Iterable[str | None]) -> list[list[Mention]]:
        """The mentions in each post, in order."""
        posts = as_text_array(texts)
        found: list[list[Mention]] = [[] for _ in range(len(posts))]
        for row, _, mentions in self.posts_with_drugs(posts):
            found[row] = [mention for mention in mentions if self.is_wanted(mention)]
        return found

    def is_wanted(self, mention: Mention) -> bool:
        return self.wanted is None or mention.drug in self.wanted

    def posts_with_drugs(self, posts: pa.Array) -> list[tuple[int, str, list[Mention]]]:
        """Position, text and every mention, for each post that has a wanted one."""
        rows = self.lexicon.screen.passing(posts)
        texts = posts.take(number_array(rows)).to_pylist()
        matched = [
            (row, text, mentions)
            for row, text in zip(rows.tolist(), texts, strict=True)
            if text and any(map(self.is_wanted, mentions := self.lexicon.match(text)))
        ]
        doubts = [
            _context(text, mentions, index, word)
            for _, text, mentions in matched
            for index, mention in enumerate(mentions)
            if mention.is_doubtful
            for word in self._readings(mention)
        ]
        chances = self._judge.predict_proba(doubts)[:, 1] if doubts else np.empty(0)
        is_drug = iter(chances.reshape(-1, 2).mean(axis=1) > 0.5)
        for _, _, mentions in matched:
            mentions[:] = [m for m in mentions if not m.is_doubtful or next(is_drug)]
        return [post for post in matched if any(map(self.is_wanted, post[2]))]

    def _readings(self, mention: Mention) -> tuple[str, str]:
        """The context and the name have a vote each, but the model cannot know a user's slang."""
        is_own = spelling(mention.text) in self.own_entries
        return STAND_IN, STAND_IN if is_own else mention.text

    @cached_property
    def _judge(self) -> Classifier:
        return Classifier.from_pretrained(pretrained_path("drug_mention"), threads=self._threads)

    def _own_entries(self, names: Names) -> dict[str, Entry]:
        bundled, vocabulary = bundled_entries(), self._judge.words

        def entry(name: str, drug: str | None, kind: Kind) -> Entry:
            generic = (drug or name).lower()
            known = bundled.get(spelling(generic))  # So that one drug is not counted as two.
            return Entry(known.drug if known else generic, kind)

        if isinstance(names, str | Path) and is_rxnorm(names):
            # RxNorm has "water", "honey" and "Today", which in a post are next to never drugs.
            return {
                name: entry(
                    name, drug, Kind.DOUBTFUL if len(name) < _SHORTEST_SURE_NAME else Kind.PLAIN
                )
                for name, drug in read_names(names).items()
                if name not in bundled and not vocabulary.issuperset(name.split())
            }
        common = vocabulary.difference(bundled)
        return {
            name: entry(name, drug, Kind.DOUBTFUL if name in common else Kind.PLAIN)
            for name, drug in _as_mapping(names).items()
        }

    def _drugs_with(self, names: Iterable[str]) -> set[str]:
        """The drugs that these names stand for, and those that contain them: "insulin lispro"."""
        entries, chosen = self.lexicon.entries, set()
        parts = {drug: set(words(drug)) for drug in {entry.drug for entry in entries.values()}}
        for name in filter(spelling, names):
            entry = entries.get(spelling(name))
            wanted = set(words(entry.drug if entry else name))
            if not (found := {drug for drug in parts if wanted <= parts[drug]}):
                near = difflib.get_close_matches(name.lower(), parts, n=1, cutoff=0.8)
                hint = f"; did you mean {near[0]!r}?" if near else "; add it to your own names."
                raise MedIntakeError(f"{name!r} is not a known drug{hint}")
            chosen |= found
        if not chosen:
            raise MedIntakeError("The list of drugs to keep is empty.")
        return chosen


def _as_mapping(names: Names) -> dict[str, str | None]:
    if isinstance(names, str | Path):
        return read_names(names)
    if hasattr(names, "columns"):
        raise MedIntakeError("names is a path, a list, or a dict of name and generic; not a table.")
    given = names if isinstance(names, Mapping) else dict.fromkeys(names)
    for name in given:
        if not isinstance(name, str) or not any(map(str.isalpha, spelling(name))):
            raise MedIntakeError(f"A drug's name is text with a letter in it, unlike {name!r}.")
    return {spelling(name): drug if isinstance(drug, str) else None for name, drug in given.items()}


def _context(post: str, mentions: Sequence[Mention], index: int, name: str) -> str:
    """The text around a mention, less the other mentions, which would answer for it."""
    doubt = mentions[index]
    first, last = max(doubt.start - _CONTEXT, 0), doubt.end + _CONTEXT
    context = post[first:last]
    for near in reversed(mentions[max(index - _CONTEXT, 0) : index + _CONTEXT]):
        if near.end > first and near.start < last:
            word = name if near is doubt else "it"
            context = context[: max(near.start - first, 0)] + word + context[near.end - first :]
    return context
