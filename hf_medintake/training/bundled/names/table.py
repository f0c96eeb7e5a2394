"""The table of names: which to keep, and which of them need their context."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import OSA
from wordfreq import top_n_list, zipf_frequency

from ....data import as_text_array
from ....drugs.lexicon import Lexicon
from ....drugs.names import WRITTEN, Entry, Kind
from ....drugs.own_names import table_of
from ....drugs.words import Words, spelling
from .corpora import Corpora, answers, matched
from .listings import Listing
from .written import Written

_COMMON = 3.0  # Zipf frequency: once in a million words
_RARE = 2.3
_WELL_KNOWN = 12  # Posts


def zipf(name: str) -> float:
    """That of its rarest word."""
    words = [word for word in name.split() if len(word) > 2 and word.isalpha()] or [name]
    return min(zipf_frequency(word, "en") for word in words)


def first_entries(
    written: Written, listed: Iterable[Listing], classified: Collection[str]
) -> list[Entry]:
    """An entry for each name, by how common a word it is. The first source to have a name wins."""
    entries = {n: e._replace(commonness=round(zipf(n))) for n, e in written.entries.items()}
    seen = {*entries, *written.left_out}
    entries = {name: entry for name, entry in entries.items() if name not in written.left_out}
    for name, drug, brand, source in listed:
        if name in seen or drug in written.left_out:
            continue
        seen.add(name)
        has_class = all(part in classified for part in drug.split("/"))
        if kind := _kind(
            name,
            is_generic=not brand and source != "catalogue",
            has_class=has_class,
            is_sold=source == "ndc",
        ):
            entries[name] = Entry(name, drug, brand, kind, source, round(zipf(name)))
    return sorted(entry for entry in entries.values() if not _only_adds_a_form(entry, entries))


def _only_adds_a_form(entry: Entry, entries: Mapping[str, Entry]) -> bool:
    """As "Flovent HFA" does to "Flovent", and "Gardasil 9" to "Gardasil"."""
    bare = entries.get(entry.name.partition(" ")[0], entry)
    is_longer = bare is not entry and entry.source != WRITTEN
    return (
        is_longer
        and bool(bare.brand)
        and bare.kind.is_sure
        and entry.drug in (bare.drug, "vaccine")
    )


def _kind(name: str, *, is_generic: bool, has_class: bool, is_sold: bool) -> Kind | None:
    """The vocabularies also have foods, proteins, and brands that are people's names."""
    if is_generic and has_class:
        sure, ambiguous, unlikely = 3.1, 3.5, 3.8
    elif is_generic:
        sure, ambiguous, unlikely = 1.8, 1.8, 1.8
    elif is_sold:
        sure, ambiguous, unlikely = 2.2, 2.8, 3.0
    else:
        sure, ambiguous, unlikely = 1.3, 1.3, 2.6 if len(name) > 5 else 1.6
    commonness, letters = zipf(name), max(map(len, name.split()))
    if letters < 4 or commonness >= unlikely:
        return None
    if commonness < sure and letters > (5 if is_sold or is_generic else 6):
        return Kind.SURE
    return Kind.AMBIGUOUS if commonness < ambiguous else Kind.UNLIKELY


def with_evidence(entries: Sequence[Entry], corpora: Corpora) -> list[Entry]:
    """Each name's uses, and the kind that labelled posts show it to be."""
    lexicon = Lexicon(table_of(entries), as_text_array(common_words(entries)))
    uses, marked = np.zeros(len(entries), int), np.zeros((len(entries), 3), int)
    for _, words, matches in matched(lexicon, corpora.forums + corpora.tweets):
        matches = matches.take(matches.distance == 0)
        in_posts = np.unique(words.rows(matches.first) * len(entries) + matches.entry)
        np.add.at(uses, in_posts % len(entries), 1)
    for first, words, matches in matched(lexicon, [post.text for post in corpora.labelled]):
        matches = matches.take(matches.distance == 0)
        np.add.at(marked, (matches.entry, answers(corpora.labelled[first:], words, matches)), 1)

    names = {entry.name for entry in entries}
    ordinary = " ".join(w for w in top_n_list("en", 100_000) if w.removesuffix("s") not in names)
    ordinary += "".join(f" a{word}" for word in top_n_list("en", 3_000))  # As in "#alevels"
    found = []
    for entry, count, (no, yes, _) in zip(entries, uses.tolist(), marked.tolist(), strict=True):
        kind = entry.kind
        is_open = entry.source != WRITTEN or (entry.brand and no > 4)
        if is_open and no > yes / 2 and kind.is_sure:
            kind = Kind.AMBIGUOUS
        elif entry.source != WRITTEN and yes >= 2 and no <= yes / 50:
            kind = Kind.SURE if len(entry.name) > 4 and entry.commonness < 4 else Kind.AMBIGUOUS
        if kind.is_sure and count >= _WELL_KNOWN and entry.name.isalpha():
            is_in_word = entry.name in ordinary and re.search(
                rf"\b{entry.name}[^s'\s]|\w{entry.name}\b", ordinary
            )
            kind = kind if is_in_word else Kind.DISTINCTIVE
        if count or not _is_clutter(entry):
            found.append(entry._replace(kind=kind, uses=count))
    return _with_brands_merged(found)


def _is_clutter(entry: Entry) -> bool:
    """Such as "Prednison Galen", whose first word would no longer count as a misspelling."""
    if entry.source == WRITTEN or " " not in entry.name:
        return False
    parts = spelling(entry.drug or "").split()
    is_misspelt = any(
        0 < OSA.distance(w, p) < len(p) / 3 for w in entry.name.split() for p in parts
    )
    return entry.source == "catalogue" or (is_misspelt and bool(entry.brand))


def _with_brands_merged(entries: Sequence[Entry]) -> list[Entry]:
    """The vocabularies list misspellings as brands of their own: "Topomax" is Topamax."""
    merged = []
    earlier: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in sorted(
        entries, key=lambda e: (e.source != WRITTEN, e.source != "ndc", bool(e.brand), -e.uses)
    ):
        if entry.brand and entry.source not in (WRITTEN, "ndc") and len(entry.name) > 5:
            near = (
                e
                for e in earlier[entry.drug]
                if OSA.distance(e.name, entry.name) <= len(e.name) // 6
            )
            entry = entry._replace(brand=next(near, entry).brand)
        earlier[entry.drug].append(entry)
        merged.append(entry)
    return sorted(merged)


def common_words(entries: Sequence[Entry]) -> list[str]:
    """Without the names, and without their plurals unless those are far commoner."""
    names = {entry.name: entry for entry in entries}

    def is_name(word: str) -> bool:
        singular = names.get(word.removesuffix("s"))
        if word in names or singular is None or not singular.kind.is_sure:
            return word in names
        return singular.source == WRITTEN or zipf(word) < zipf(singular.name) + 0.7

    return [w for w in takewhile(lambda w: zipf(w) >= _COMMON, _english()) if not is_name(w)]


def ordinary_words(entries: Sequence[Entry], corpora: Corpora, others: Iterable[str]) -> list[str]:
    """Common words, and rarer ones that would be taken for misspellings.

    Those are `others`, which name other things, and words too common to be slips for their name.
    """
    common = common_words(entries)
    lexicon = Lexicon(table_of(entries), as_text_array(common))
    slips = set()
    for first, words, matches in matched(lexicon, [post.text for post in corpora.labelled]):
        matches = matches.take(matches.distance > 0)
        matches = matches.take(answers(corpora.labelled[first:], words, matches) == 1)
        slips |= {
            words.letters[i:j].decode() for i, j in zip(matches.start, matches.end, strict=True)
        }

    others = {word for word in others if word == spelling(word) and word.isalpha()}
    slips = {word for word in slips - others if zipf(word) < _RARE}
    named = {word for entry in entries for word in entry.name.split() if word.isalpha()}
    named |= {f"{word}s" for word in named}
    rare = sorted({*_english(), *others, *named} - {*common, *slips})
    words = Words(as_text_array(rare))
    written = words.keys.copy()
    lexicon.match(words)  # Which gives misspellings the keys of their words
    spelt = dict(zip(written.tolist(), rare, strict=True))
    near = [
        rare[at]
        for at in np.flatnonzero(words.keys != written).tolist()
        if rare[at] in others or _is_own_word(rare[at], spelt.get(int(words.keys[at]), ""))
    ]
    return sorted({*common, *near})


def _is_own_word(word: str, name: str) -> bool:
    """Word lists have frequent slips too, but those are close to their name, and far rarer."""
    stem = re.sub("(ing|ed|s)$", "", word)
    is_inflected = stem != word and zipf(stem) > _RARE
    most = min(zipf(name) - 0.7, _RARE if len(word) > 6 else 1.5)
    return bool(zipf(word)) and (is_inflected or zipf(word) > most or OSA.distance(word, name) > 1)


@cache
def _english() -> list[str]:
    return [word for word in top_n_list("en", 400_000) if word.isascii() and word.isalpha()]
