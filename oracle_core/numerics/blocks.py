"""Helpers for processing a batch in blocks that fit in the CPU cache."""

from typing import TypeVar

from ..validation import Array

Record = TypeVar("Record")

BLOCK_CELLS = 2**15  # 256 kB per array: large enough to amortize NumPy's overhead, small enough for the CPU cache


def select_rows(record: Record, indices: Array) -> Record:
    """Return a copy of `record`, a dataclass of arrays, with each array indexed by `indices`."""
    return type(record)(*(field[indices] for field in vars(record).values()))
