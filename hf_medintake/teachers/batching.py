"""What the teachers share at inference."""

from collections.abc import Iterator, Sequence

from torch import Tensor

_TOKENS_IN_A_BATCH = 384
# The last layers of a tuned encoder hold little but the class; lower ones hold the language.
_STATE_DEPTH = 0.75


def unpadded_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices of posts of one length. Padding would make a post's rounding depend on the others."""
    groups: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        groups.setdefault(length, []).append(index)
    for length, group in groups.items():
        size = max(_TOKENS_IN_A_BATCH // length, 1)
        yield from (group[start : start + size] for start in range(0, len(group), size))


def taught_layer(hidden_states: Sequence[Tensor]) -> Tensor:
    """The layer whose states a student learns."""
    return hidden_states[round(_STATE_DEPTH * (len(hidden_states) - 1))]
