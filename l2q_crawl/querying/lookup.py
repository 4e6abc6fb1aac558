"""Finding many integer keys at once in a sorted array, faster than a binary search for each."""

import numpy as np

from l2q_crawl.arrays import Ints

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_SLOTS_PER_KEY = 4


def scattered(keys: Ints) -> Ints:
    """One for one, but far apart however alike the keys are."""
    return keys.view(np.uint64) * _GOLDEN_RATIO


class KeyTable:
    """A hash table with one key a slot. Only the keys that share a slot need the binary search."""

    def __init__(self, keys: Ints) -> None:
        bits = (_SLOTS_PER_KEY * len(keys) + 1).bit_length()
        self._keys, self._shift = keys, np.uint64(64 - bits)
        slots = self._slots(keys)
        self._positions = np.zeros(1 << bits, np.int32)
        self._positions[slots] = np.arange(len(keys))
        self._crowded = np.flatnonzero(np.bincount(slots)[slots] > 1)
        self._crowded_keys = keys[self._crowded]
        self._positions[slots[self._crowded]] = -1

    def find(self, wanted: Ints) -> tuple[Ints, Ints]:
        """Which of the wanted keys are there, and at which positions."""
        if not len(self._keys):
            return wanted[:0], wanted[:0]
        positions = self._positions[self._slots(wanted)].astype(np.int64)
        shared = np.flatnonzero(positions < 0)
        positions[shared] = self._crowded[self._crowded_keys[:-1].searchsorted(wanted[shared])]
        found = np.flatnonzero(self._keys[positions] == wanted)
        return found, positions[found]

    def _slots(self, keys: Ints) -> Ints:
        return (scattered(keys) >> self._shift).view(np.int64)
