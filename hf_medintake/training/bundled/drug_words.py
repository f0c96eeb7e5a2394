"""Drug names of one word, which can be swapped without changing a post's number of words."""

import re
import string
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from types import ModuleType

from wordfreq import zipf_frequency

from .catalogue import catalogue
from .corpora import is_held_out, rows

WORD = re.compile(r"(?<![@<])\b[^\W\d_]+")
# Ways to speak of medication without naming one. A post with any is never assumed to be negative.
MEDICATION = re.compile(
    r"\b(?:meds?|medic(?:at|in)\w+|pills?|tablets?|capsules?|drug(?:s|ged)?|(?:over)?dos(?:e[sd]?|ing)"
    r"|\d*mg|prescri\w+|rx|inhalers?|inject\w+|vaccin\w+|vitamins?|supplements?|syrup|drops|patch"
    r"|killers?|relaxers?|relievers?|birth control|flu (?:shot|jab)s?|folic|prenatals?|chemo)\b",
    re.IGNORECASE,
)


class DrugWords:
    """Names from a catalogue and from annotated mentions, less those that are ordinary words."""

    def __init__(self, corpora: Path) -> None:
        listed = sorted(name for name in catalogue() if re.fullmatch("[a-z]{5,16}", name))
        self.catalogue = [name for name in listed if zipf_frequency(name, "en") < 2.5]
        posts = rows(corpora, "drug_mention/train")
        mentions = {name.strip() for post in posts for name in post["drug"].lower().split(";")}
        uses = Counter((word, post["label"]) for post in posts for word in set(words(post["text"])))
        mentioned = {
            name
            for name in {*listed, *mentions}
            if uses[name, 1] > 2 * uses[name, 0] and zipf_frequency(name, "en") < 3.8
        }
        names = {*self.catalogue, *mentioned, "insulin"}  # Too common a word for the rule above.
        plurals = {f"{name}s" for name in names if zipf_frequency(f"{name}s", "en") < 3.6}
        self.names = names | plurals
        self.possible_names = {*self.names, *listed, *mentions}

    def named_in(self, text: str) -> list[str]:
        return [word for word in words(text) if word in self.names]

    def split(self, text: str) -> tuple[str, str]:
        """A post up to the end of its first drug, and the rest."""
        end = next(m.end() for m in WORD.finditer(text) if m[0].lower() in self.names)
        return text[:end], text[end:]

    def replace(self, text: str, new_name: Callable[[str], str]) -> str:
        return WORD.sub(
            lambda m: new_name(m[0].lower()) if m[0].lower() in self.names else m[0], text
        )


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def misspell(name: str, random: Random | ModuleType, *, held_out: bool = False) -> str:
    """A letter lost, doubled, swapped or changed. Training never draws a held-out spelling."""
    for _ in range(100):
        at = random.randrange(1, max(len(name), 2))
        head, letter, tail = name[:at], name[at : at + 1], name[at + 1 :]
        other = random.choice("aeiouy" if letter in "aeiouy" else string.ascii_lowercase)
        slips = [tail, 2 * letter + tail, tail[:1] + letter + tail[1:], other + tail, other + tail]
        if is_held_out((slip := head + random.choice(slips)).lower()) == held_out:
            return slip
    return name
