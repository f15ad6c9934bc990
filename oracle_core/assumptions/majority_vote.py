"""A model built from the test set: the majority vote of coin flippers, each inverted if it scored worse than 1/2."""

import numpy as np

from ..validation import Array

MAX_FLIPPERS = 500
_BATCH_TRIALS = 10  # 2 MB of unpacked losses at n = 400


def draw_lowest_loss_counts(generator: np.random.Generator, flipper_counts: Array, n: int, trials: int) -> Array:
    """Return the lowest loss count among the flippers and their vote, with shape (len(flipper_counts), trials).

    `n` is a multiple of 8. A larger flipper count or `trials` extends the same draws. A tied vote follows the first
    flipper, so the vote is a predictor whose risk is exactly 1/2.
    """
    distinct_counts, count_indices = np.unique(flipper_counts, return_inverse=True)
    batches = []
    for start in range(0, trials, _BATCH_TRIALS):
        shape = (min(_BATCH_TRIALS, trials - start), MAX_FLIPPERS, n // 8)
        packed = np.frombuffer(generator.bytes(shape[0] * shape[1] * shape[2]), np.uint8).reshape(shape)
        batches.append(_count_lowest_losses(packed[:, : distinct_counts[-1]], distinct_counts, n))
    return np.concatenate(batches, axis=1)[count_indices]


def _count_lowest_losses(packed_losses: Array, flipper_counts: Array, n: int) -> Array:
    """`packed_losses` has shape (trials, flippers, n/8), one bit per loss. `flipper_counts` is ascending."""
    loss_counts = np.bitwise_count(packed_losses).sum(axis=2, dtype=np.int16)
    inversion_masks = np.where(2 * loss_counts > n, np.uint8(255), np.uint8(0))
    losses = np.unpackbits(np.bitwise_xor(packed_losses, inversion_masks[:, :, None]), axis=2)
    blocks = np.split(losses, flipper_counts[:-1], axis=1)
    wrong_votes = np.cumsum([block.sum(axis=1, dtype=np.int16) for block in blocks], axis=0, dtype=np.int16)
    # The first flipper's extra half vote breaks ties, and changes no other outcome.
    is_vote_wrong = 4 * wrong_votes + 2 * losses[:, 0] > (2 * flipper_counts + 1).astype(np.int16)[:, None, None]
    best_flipper_counts = np.minimum.accumulate(loss_counts, axis=1)[:, flipper_counts - 1].T
    return np.minimum(is_vote_wrong.sum(axis=2), best_flipper_counts)
