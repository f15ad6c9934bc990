"""Encodes a reply as bytes: a 4-byte length, that many bytes of deflated JSON, and a buffer of array data.

In the JSON, an array is `{"array": descriptor}`. The descriptor has `start` (a byte offset into the buffer), `bytes`
(4 or 8 for each little-endian float), `rows`, and either `length` or one of `lengths` for each row. With `repeat`, a
row's single value stands for that many. frontend/serialization.js is the decoder.
"""

import json
import math
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from oracle_core.validation import Array, unwrap_scalar
from oracle_ui.framework.chart import Axis, Label, Mark

_MIN_RAGGED_LENGTH = 9  # shorter rows cost less to pad than to list in `lengths`


def encode_reply(reply: dict[str, Any]) -> bytes:
    encoder = _ArrayEncoder()
    text = json.dumps(reply, default=encoder.encode_object, ensure_ascii=False, check_circular=False, allow_nan=False)
    compressed = zlib.compress(text.encode(errors="replace"), 1)
    return len(compressed).to_bytes(4, "little") + compressed + encoder.buffer


class _ArrayEncoder:
    def __init__(self) -> None:
        self.buffer = bytearray()
        # By id, since marks share arrays. Each entry references its array, so that the id cannot be reused.
        self._encoded: dict[int, tuple[Any, dict[str, Any]]] = {}

    def encode_object(self, value: Any) -> dict[str, Any]:
        """`json.dumps` default hook: encode chart dataclasses as dicts and arrays as buffer descriptors."""
        if isinstance(value, Axis):  # any of its numbers may be a NumPy scalar, which would be encoded as an array
            ticks = None if value.ticks is None else [(unwrap_scalar(tick), text) for tick, text in value.ticks]
            value = replace(value, low=unwrap_scalar(value.low), high=unwrap_scalar(value.high), ticks=ticks)
        if isinstance(value, Mark | Label | Axis):
            return {key: _wrap_non_finite(field) for key, field in vars(value).items() if field is not None}
        if id(value) not in self._encoded:
            self._encoded[id(value)] = value, {"array": self._append_rows(np.atleast_2d(np.asarray(value, float)))}
        return self._encoded[id(value)][1]

    def _append_rows(self, rows: Array) -> dict[str, Any]:
        """Append an array of shape (frames, points) to the buffer, and return its descriptor."""
        if len(rows) > 1 and _has_identical_rows(rows):
            rows = rows[:1]
        dtype = np.dtype("<f4" if _fits_single_precision(rows) else "<f8")
        row_count, length = rows.shape
        descriptor: dict[str, Any] = {"start": len(self.buffer), "bytes": dtype.itemsize, "rows": row_count}
        if row_count > 1 and (rows == rows[:, :1]).all():  # each row is constant
            self.buffer += rows[:, 0].astype(dtype).tobytes()
            return descriptor | {"length": 1, "repeat": length}
        if row_count > 1 and length >= _MIN_RAGGED_LENGTH and np.isnan(rows[:, -2:]).all(axis=1).any():
            lengths = length - np.isnan(rows)[:, ::-1].argmin(axis=1)  # without trailing NaNs
            self.buffer += rows[np.arange(length) < lengths[:, None]].astype(dtype).tobytes()
            return descriptor | {"lengths": lengths.tolist()}
        self.buffer += rows.astype(dtype).tobytes()
        return descriptor | {"length": length}


def _wrap_non_finite(value: Any) -> Any:
    """Wrap NaN or an infinity in an array, since JSON cannot represent it but the buffer can."""
    if isinstance(value, float) and not math.isfinite(value):
        return np.array(value)
    return value


def _has_identical_rows(rows: Array) -> bool:
    if not np.array_equal(rows[0], rows[-1], equal_nan=True):  # fast path
        return False
    return bool(((rows == rows[0]) | (np.isnan(rows) & np.isnan(rows[0]))).all())


def _fits_single_precision(rows: Array) -> bool:
    magnitudes = np.abs(rows)
    return not ((magnitudes > 1e37) | ((magnitudes > 0) & (magnitudes < 1e-37))).any()
