"""Keeping a CSV cell from running as a formula in a spreadsheet.

Such a cell gets an apostrophe in front. One that has apostrophes there already gets one more, which
makes the guard reversible.
"""

import pyarrow as pa
import pyarrow.compute as pc

from .arrays import literal

_FORMULA = r"['\s]*[=+\-@]"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?([eE][+-]?\d+)?$"
# People quote each other as '@name: ...'. That apostrophe is never ours: @name: gets two.
_SPEAKER = r"@\w+:"


def guard_formulas(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, "^" + _FORMULA)
    if not risky.true_count:
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, f"{_NEGATIVE_NUMBER}|^'{_SPEAKER}"))
    guards = pc.if_else(
        pc.match_substring_regex(cells, "^" + _SPEAKER), literal("''"), literal("'")
    )
    return pc.binary_join_element_wise(pc.if_else(risky, guards, literal("")), cells, literal(""))


def unguard_formulas(cells: pa.Array) -> pa.Array:
    is_guarded = pc.starts_with(cells, "'")
    if not is_guarded.true_count:
        return cells
    guard = rf"^(?:''({_SPEAKER})|('{_SPEAKER})|'({_FORMULA}))"
    plain = pc.replace_substring_regex(cells.filter(is_guarded), guard, r"\1\2\3")
    return pc.replace_with_mask(cells, is_guarded, plain)
