"""One spelling for each active ingredient, whatever its salt, suffix or national name."""

import re
from collections.abc import Iterable, Mapping

from ....drugs.names import Entry, combination
from ....drugs.words import spelling
from .vocabularies import Substance

_METALS = "aluminum|calcium|magnesium|potassium|(?:di|tri)?sodium|zinc"
_SALT = re.compile(
    rf",? ({_METALS}|(mono|di|tri|tetra|hemi)?(hydrochloride|hydrobromide|hcl|potassium|sodium)"
    r"|\w*hydrate|anhydrous|\w+ate|\w*(chlor|brom|iod)ide|(hex)?acetonide|axetil|cilexetil|medoxomil"
    r"|mofetil|pivoxil|proxetil|fosamil|marboxil|tromethamine|(di)?meglumine|olamine|lysine|choline"
    r"|arginine|erbumine|benzathine|diethylamine|epolamine|polistirex|propanediol|lauroxil|pegol"
    r"|[ls]-malate|dipivoxil|diolamine|dimethyl sulfoxide|strontium|acetyl|base|human|recombinant"
    r"|micronized|liposomal|usp|unspecified( form)?|\([a-z ]+\)|\([+/-]+\)-|dl-)$"
)
_BIOLOGIC_SUFFIX = re.compile(r"(?<=\w{6})-[a-z]{4}$")
_ANTIGEN = re.compile(r"\b(antigen|toxoid)\b")
# Without its ending, such a name is another substance, or none.
_NO_BASE = re.compile(
    rf"{_METALS}|\w*(meth|eth|prop|but|benz|am|glycer|cet|stear|laur)yl|choline"
    r"|ferr(ic|ous)|cupric|ammonium|silver|stannous|selenium|barium|copper|gallium"
    r"|strontium|bismuth|chromic|manganese|lanthanum|hydrogen|cellulose|glycerol"
)
# The catalogue's generics are titles of leaflets.
_FORM = re.compile(
    r" \(.*|,? (injection|topical|ophthalmic|otic|rectal|vaginal|transdermal|buccal|sublingual|oral"
    r"|intrauterine|nasal|inhalation|inhalers?|spray|patch|implant|capsules?|tablets?|gum|lozenges?"
    r"|viscous|cream|gel|eye drops|for)\b.*"
)


class Ingredients:
    def __init__(self, substances: Mapping[str, Substance], written: Mapping[str, Entry]) -> None:
        self._ours = {name: e.drug for name, e in written.items() if e.drug and not e.brand}
        self._preferred: dict[str, str] = {}
        for field in ("synonyms", "generics"):
            for preferred, substance in substances.items():
                self._preferred.update(dict.fromkeys(getattr(substance, field), preferred))
        self._preferred.update((name, name) for name in substances)
        for drug in set(self._ours.values()):  # Our name for a substance replaces the FDA's.
            if drug in self._preferred:
                self._ours.setdefault(spelling(self._preferred[drug]), drug)
        self._generics = {name for substance in substances.values() for name in substance.generics}
        self._found: dict[str, str | None] = {}

    def ingredient(self, name: str) -> str | None:
        """None for a name that neither the FDA nor the supplement has."""
        if name not in self._found:
            self._found[name] = None  # A base's preferred name may be its salt's.
            self._found[name] = self._ingredient(name)
        return self._found[name]

    def _ingredient(self, name: str) -> str | None:
        preferred = self._preferred.get(name)
        if _ANTIGEN.search(preferred or name):
            return "vaccine"  # The supplement says which, for the brands that it has.
        for form in filter(None, (name, preferred)):
            if ours := self._ours.get(spelling(form)):
                return ours
        for form in filter(None, (preferred, name)):
            bare = _SALT.sub("", _BIOLOGIC_SUFFIX.sub("", form))
            if bare != form and not _NO_BASE.fullmatch(bare) and (base := self.ingredient(bare)):
                return base
        return preferred and preferred.replace("/", "-")

    def is_generic(self, word: str) -> bool:
        return len(word) > 5 and word in self._generics

    def drug(self, names: Iterable[str]) -> str | None:
        """The drug that has all of these, if all are known."""
        parts = [self.ingredient(name) for name in names]
        return combination("/".join(filter(None, parts))) if parts and all(parts) else None

    def drug_titled(self, title: str) -> str | None:
        """Such as "acetaminophen and codeine", or "hydrocortisone topical"."""
        return self.ingredient(title) or self.drug(
            re.split(r",? and |, | with |/", _FORM.sub("", title).strip(", "))
        )
