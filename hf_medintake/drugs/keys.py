"""Words and phrases as 64-bit integers, which NumPy can look up a batch at a time."""

import numpy as np

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)  # Masks, by size
_LONGEST_WORD = 40


def eight_bytes(text: bytes, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The first eight bytes of each span. `text` has eight more after its last span."""
    view = np.ndarray(len(text) - 7, "<u8", text, strides=1)
    return view[starts] & FIRST_BYTES.take(sizes, mode="clip")


def keys_at(text: bytes, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A word of up to eight bytes is its own key. A longer one is hashed."""
    keys = eight_bytes(text, starts, sizes)
    longer = np.flatnonzero(sizes > 8)
    for offset in range(8, _LONGEST_WORD, 8):
        if not len(longer):
            break
        left = sizes[longer] - offset
        keys[longer] = joined(~keys[longer], eight_bytes(text, starts[longer] + offset, left))
        longer = longer[left > 8]
    return keys


def joined(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The key of one thing followed by another."""
    mixed = firsts * _MULTIPLIER
    mixed ^= mixed >> np.uint64(32)
    return mixed * _MULTIPLIER + seconds


def slots(keys: np.ndarray, bits: int) -> np.ndarray:
    """Where each key falls in a table of 2 ** bits."""
    return ((keys * _MULTIPLIER) >> np.uint64(64 - bits)).view(np.int64)


class KeyIndex:
    """Numbers keys from 1, in their order. Any other key is 0."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = np.sort(np.append(keys, np.uint64(0)))
        self.keys = self.keys[np.append(True, self.keys[1:] != self.keys[:-1])]
        self._bits = max(len(self.keys).bit_length() + 3, 10)
        places, numbers = slots(self.keys, self._bits), np.arange(len(self.keys), dtype=np.int32)
        self._numbers = np.zeros(1 << self._bits, np.int32)
        # The lowest key holds a slot: that is the shortest word, and so often the commonest.
        self._numbers[places[::-1]] = numbers[::-1]
        self._shares_slot = np.zeros(len(self.keys), bool)
        holders = self._numbers[places]
        self._shares_slot[holders[holders != numbers]] = True

    def __len__(self) -> int:
        return len(self.keys)

    def numbers(self, keys: np.ndarray) -> np.ndarray:
        numbers = self._numbers.take(slots(keys, self._bits)).astype(np.intp)
        others = np.flatnonzero(self.keys.take(numbers) != keys)
        shared = others[self._shares_slot.take(numbers[others])]
        numbers[others] = 0
        if len(shared):
            places = self.keys.searchsorted(keys[shared])
            numbers[shared] = places * (self.keys.take(places, mode="clip") == keys[shared])
        return numbers
