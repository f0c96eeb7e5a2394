"""What the values in a column of labels mean."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from ...errors import MedIntakeError, listing
from ...metric.scores import LABELS, default_positives

_SPELLINGS = {
    "intake": ("1", "intake", "personalintake", "medicationintake", "personalmedicationintake"),
    "possible_intake": ("2", "possibleintake", "possible", "possiblemedicationintake"),
    "non_intake": ("3", "nonintake", "nointake", "notintake", "nonmedicationintake"),
}
_SMM4H = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings}
_NO_LABEL = {"na", "n/a", "#n/a", "nan", "null", "<na>"}
_NUMBER = re.compile(r"[+-]?\d{1,9}(\.\d*)?(e[+-]?\d{1,2})?")


def smm4h_label(value: str) -> str | None:
    return _SMM4H.get(_plain(value))


def resolve_labels(
    values: Collection[str], *, known: Sequence[str] | None, label_names: str | None, source: str
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The class names in id order, and the id of each value that is a label."""
    declared = _parse_label_names(label_names) if label_names else {}
    named = {_plain(name) for name in [*declared, *(known or ())]}
    values = sorted(v for v in values if v.casefold() not in _NO_LABEL or _plain(v) in named)
    meanings = {value: value for value in values}
    if declared:
        spellings = {_plain(name): name for name in declared.values()} | declared
        if strays := [value for value in values if _plain(value) not in spellings]:
            expected = listing([f"{value}={name}" for value, name in declared.items()])
            raise MedIntakeError(
                f"{source}: the labels {listing(strays)} are not among {expected}."
            )
        meanings = {value: spellings[_plain(value)] for value in values}
    names = list(declared.values()) or values
    labels, ids = _classes(names, known, is_declared=bool(declared), source=source)
    return labels, {value: ids[meaning] for value, meaning in meanings.items()}


def _classes(
    names: list[str], known: Sequence[str] | None, *, is_declared: bool, source: str
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The model's labels if they cover the names, or else SMM4H's, or else the names as given."""
    found = set(map(_plain, names))
    model = {_plain(label): label for label in known or ()}
    if len(model) == 2 and found <= {"0", "1"} and not found <= model.keys():
        first, second = model.values()
        if default_positives([first, second]) == [second]:
            model = {"0": first, "1": second}
        elif not is_declared:
            raise MedIntakeError(
                f"{source}: 0 and 1 could be {listing([first, second])} either way round; say "
                f"which, as in `label_names='0={second},1={first}'`."
            )
    if known and found <= model.keys():
        labels, spellings = tuple(known), model
    else:
        if not is_declared:
            _refuse_ambiguous(names, model.keys(), source)
        if found <= _SMM4H.keys() and not (is_declared and any(map(str.isdigit, found))):
            labels = tuple(known) if known and sorted(known) == sorted(LABELS) else LABELS
            spellings = _SMM4H
        else:
            spellings = {}
            for name in names:
                spellings.setdefault(_plain(name), _plain(name) if _is_number(name) else name)
            labels = tuple(spellings.values())
            if not is_declared and all(map(_is_number, labels)):
                labels = tuple(sorted(labels, key=float))
    ids = {label: index for index, label in enumerate(labels)}
    return labels, {name: ids[spellings[_plain(name)]] for name in names}


def _refuse_ambiguous(names: list[str], known: Collection[str], source: str) -> None:
    found = set(map(_plain, names))
    if found <= {"0", "1", "2"} and found & {"1", "2"} and found != {"0", "1"}:
        raise MedIntakeError(
            f"{source}: the labels {listing(sorted(found))} do not show that they are SMM4H's "
            f"1/2/3; say what they mean, as in `label_names='{','.join(LABELS)}'` for 0/1/2, or "
            f"`label_names='{','.join(f'{n}={x}' for n, x in enumerate(LABELS, 1))}'`."
        )
    # A typing error among otherwise usual labels must not turn them all into the user's own.
    is_scale = any(found == {str(n + first) for n in range(len(found))} for first in (0, 1))
    has_smm4h = {_SMM4H.get(name) for name in found} >= set(LABELS) or (
        len(found & {"1", "2", "3"}) > 1 and not all(map(_is_number, found))
    )
    if (has_smm4h or (known and found >= set(known))) and not is_scale:
        usual = _SMM4H if has_smm4h else known
        if strays := [name for name in names if _plain(name) not in usual]:
            raise MedIntakeError(
                f"{source}: unexpected labels {listing(strays)}; correct them, or list all your "
                "classes with `label_names=`."
            )


def _parse_label_names(text: str) -> dict[str, str]:
    meanings = {}
    for position, item in enumerate(text.split(",")):
        value, _, name = item.rpartition("=")
        value = _plain(value or str(position))
        if not name.strip() or value in meanings:
            raise MedIntakeError(f"`label_names=` takes a,b,c or 1=a,2=b,3=c, not {text!r}.")
        meanings[value] = name.strip()
    return meanings


def _is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(unicodedata.normalize("NFKC", value).casefold().strip()))


def _plain(value: str) -> str:
    """What `Non-intake` and `non_intake`, or `1` and `1.0`, have in common."""
    text = unicodedata.normalize("NFKC", value).casefold().strip()
    if _is_number(text):
        return f"{float(text):.15g}"
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", text)
