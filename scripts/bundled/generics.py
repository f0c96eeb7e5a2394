"""One name for each drug. The catalogue's sources add routes, forms and salts to theirs."""

import re
from collections.abc import Mapping

_ROUTE = re.compile(
    r" \(.*|,? (injection|topical|ophthalmic|otic|rectal|vaginal|transdermal|buccal|sublingual"
    r"|intrauterine|(oral |nasal )?(inhalation|spray)|patch|implant|acetate|hydrochloride)\b.*"
)
_FORM = re.compile(
    r"( (capsules?|tablets?|gum|lozenges?|inhalers?|nasal|oral|viscous|cream|gel|eye drops"
    r"|liposomal|sodium|potassium|calcium|sulfate|citrate|maleate|mesylate|fumarate|tartrate|succinate"
    r"|carbonate|phosphate|bromide|for .*))+$"
)
_MINERALS = {"calcium", "magnesium", "potassium", "sodium", "zinc", "ferrous", "iron"}


def without_route(generic: str, *, is_medicine: bool) -> str:
    drug = _ROUTE.sub("", generic).strip(", ")
    return (
        re.sub(r",? and |, | with ", "/", drug)
        if is_medicine and re.search(" and | with ", drug)
        else drug
    )


def standard(drug: str, drugs: Mapping[str, str]) -> str:
    """`drugs` gives the drug of each name. A combination's parts are put in order."""
    parts = set()
    for part in drug.split("/"):
        bare = _FORM.sub("", part)
        part = bare if bare in drugs and bare not in _MINERALS else part
        found = (drugs[name] for name in (part, part.removesuffix("s")) if name in drugs)
        parts.update(next(found, part).split("/"))
    return "/".join(sorted(parts))
