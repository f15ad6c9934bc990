"""Split ranges of counts into short segments, and group the segments into cache-sized blocks.

The ranges of a batch's frames can differ in length by a factor of 1,000. Segments have a bounded length, so
segments from different frames can share an array.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..validation import Array
from .blocks import BLOCK_CELLS, select_rows

# Each segment restarts from exact values, which bounds the rounding error. A power of 2 would cause cache conflicts.
SEGMENT_LENGTH = 160


@dataclass(frozen=True, eq=False)
class CountSegments:
    """Segment i covers the counts `first[i]` to `last[i]` of the frame with index `frame[i]`."""

    frame: Array
    first: Array
    last: Array

    @classmethod
    def from_ranges(cls, low: Array, high: Array) -> "CountSegments":
        """Create the segments that cover each frame's counts from `low` to `high`, inclusive."""
        segment_counts = np.ceil((high - low + 1) / SEGMENT_LENGTH).astype(np.intp)
        frame = np.repeat(np.arange(len(low)), segment_counts)
        start_indices = np.cumsum(segment_counts) - segment_counts
        index_in_frame = np.arange(len(frame)) - start_indices[frame]
        first = low[frame] + SEGMENT_LENGTH * index_in_frame
        return cls(frame, first, np.minimum(first + SEGMENT_LENGTH - 1, high[frame]))

    @property
    def width(self) -> int:
        """The maximum segment length. A shorter segment ends its range, so padding it adds only negligible terms."""
        return int((self.last - self.first).max()) + 1

    def iterate_blocks(self, row_counts: Array) -> Iterator[tuple["CountSegments", int]]:
        """Yield blocks of segments with similar nonzero `row_counts`, each with its maximum row count."""
        pending = np.argsort(-row_counts, kind="stable")[: np.count_nonzero(row_counts)]
        while pending.size:
            max_row_count = int(row_counts[pending[0]])
            size = max(1, BLOCK_CELLS // (max_row_count * SEGMENT_LENGTH))
            yield select_rows(self, pending[:size]), max_row_count
            pending = pending[size:]
