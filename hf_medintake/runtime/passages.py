"""The words of many posts with their drugs marked, and the passages in which each drug is read."""

from typing import NamedTuple

import numpy as np

from ..data.formats.arrays import ranges, string_array
from ..model.marking_drug_use import NO_DRUG, MarkedPost, mark_ids
from .networks import DrugUseNetwork, Readings
from .word_cache import Words

# A post is read whole up to this many words. The bound falls as it names more drugs.
MOST_WORDS, FEWEST_WORDS = 2_048, 128
_WORDS_FOR_ALL_DRUGS = 16 * MOST_WORDS


class Marks(NamedTuple):
    """Mentions, in order of post and start. One from 0 to 0 says that the post is about its drug.

    Drugs are numbered through all the posts, so that no two posts share a number.
    """

    post: np.ndarray
    start: np.ndarray
    end: np.ndarray
    drug: np.ndarray


class Passages(NamedTuple):
    """Each is read for one drug, from word `first` up to `stop`. A drug's do not overlap."""

    drug: np.ndarray
    first: np.ndarray
    stop: np.ndarray


class MarkedWords:
    """`mark_post` for a batch. Words are counted through all the posts."""

    def __init__(self, network: DrugUseNetwork, texts: list[str], marks: Marks) -> None:
        self._network, self._texts, self._marks = network, texts, marks
        # Each post is cut into the pieces between its marks: one more than it has marks.
        counts = np.bincount(marks.post, minlength=len(texts))
        self._piece_posts = np.repeat(np.arange(len(texts)), counts + 1)
        before = np.arange(len(marks.post)) + marks.post
        self._piece_starts = np.zeros(len(self._piece_posts), np.int64)
        self._piece_starts[before + 1] = marks.end
        ends = np.full(len(self._piece_posts), np.iinfo(np.int32).max)
        ends[before] = marks.start
        cuts = (part.tolist() for part in (self._piece_posts, self._piece_starts, ends))
        pieces = [texts[post][start:end] for post, start, end in zip(*cuts, strict=True)]
        self._pieces = string_array(pieces, large=True)

        self._words = network.words.encode(self._pieces)
        self._piece_stops = self._words.lengths.cumsum()
        ids = mark_ids(marks.drug, marks.end)
        self._rows = np.insert(self._words.rows, self._piece_stops[before], ids)
        self._mark_words = self._piece_stops[before] + np.arange(len(before))
        self._drugs = np.full(len(self._rows), NO_DRUG, np.int32)
        self._drugs[self._mark_words] = marks.drug
        self._post_edges = np.append(0, self._piece_stops[(counts + 1).cumsum() - 1])
        self._post_edges[1:] += counts.cumsum()

    def passages(self, drugs: np.ndarray) -> Passages:
        """Those of the `drugs`, which are sorted, in order of drug and place."""
        marked, first_marks = np.unique(self._marks.drug, return_index=True)
        crowds = np.bincount(self._marks.post[first_marks])
        posts = self._marks.post[first_marks[marked.searchsorted(drugs)]]
        widths = (_WORDS_FOR_ALL_DRUGS // crowds[posts]).clip(FEWEST_WORDS, MOST_WORDS)
        found = np.stack([drugs, self._post_edges[posts], self._post_edges[posts + 1]], axis=1)
        is_long = found[:, 2] - found[:, 1] > widths
        if is_long.any():
            windows = self._windows(found[is_long], widths[is_long])
            found = np.concatenate([found[~is_long], windows])
            found = found[found[:, 0].argsort(kind="stable")]
        return Passages(*found.T)

    def _windows(self, posts: np.ndarray, widths: np.ndarray) -> list[tuple[int, int, int]]:
        """Every mention is in one. A reaction is mostly told after the drug is named."""
        order = self._marks.drug.argsort(kind="stable")
        by_drug, words = self._marks.drug[order], self._mark_words[order]
        windows = []
        for (drug, done, last), width in zip(posts.tolist(), widths.tolist(), strict=True):
            for word in words[slice(*by_drug.searchsorted([drug, drug + 1]))].tolist():
                if word >= done:
                    first = max(min(word - width // 4, last - width), done)
                    done = min(first + width, last)
                    windows.append((drug, first, done))
        return windows

    def encode(self, passages: Passages) -> tuple[Words, Readings, np.ndarray]:
        """For the network, with neighbours that are the same passage as one; and words' numbers."""
        lengths = passages.stop - passages.first
        is_new = (np.diff(passages.first, prepend=-1) != 0) | (np.diff(lengths, prepend=0) != 0)
        numbers = ranges(passages.first, lengths)
        ids, is_own = self._rows[numbers], self._drugs[numbers] == passages.drug.repeat(lengths)
        distinct = self._words._replace(rows=ids[is_new.repeat(lengths)], lengths=lengths[is_new])
        return distinct, Readings(is_new.cumsum() - 1, lengths, ids, is_own), numbers

    def spans(self, words: np.ndarray) -> np.ndarray:
        """Each word's start and end in its post."""
        marks, is_mark = self._mark_words.searchsorted(words), self._drugs[words] != NO_DRUG
        spans = np.empty((len(words), 2), np.int64)
        spans[is_mark, 0] = self._marks.start[marks[is_mark]]
        spans[is_mark, 1] = self._marks.end[marks[is_mark]]
        plain = (words - marks)[~is_mark]
        if len(plain):
            pieces = self._piece_stops.searchsorted(plain, side="right")
            positions = plain - (self._piece_stops - self._words.lengths)[pieces]
            inside = self._network.words.spans(self._pieces, pieces, positions)
            spans[~is_mark] = inside + self._piece_starts[pieces, None]
        return spans

    def characters(self, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The start and end of passages. One that ends with its post has an end past the text's."""
        spans = np.tile(np.array([0, np.iinfo(np.int32).max]), (len(first), 1))
        for side, (edge, word) in enumerate([(first, first), (stop, stop - 1)]):
            is_cut = self._post_edges[self._post_edges.searchsorted(edge)] != edge
            if is_cut.any():
                spans[is_cut, side] = self.spans(word[is_cut])[:, side]
        return spans

    def marked_post(self, first: int, stop: int) -> MarkedPost:
        """A passage for the teacher, which needs none of the small model's ids."""
        text = self._texts[self._post_edges.searchsorted(first, side="right") - 1]
        spans = self.spans(np.arange(first, stop))
        return MarkedPost(text, np.empty(0, np.int32), spans, self._drugs[first:stop])
