"""Softmax and cross-entropy, for logits of the shape (classes, networks, examples).

With the classes first, a sum over them is a few long loops and not many short ones.
"""

import numpy as np

from tunelab.models.memory import aligned_zeros

Terms = tuple[np.ndarray, np.ndarray]


def blank_logits(classes: int, networks: int, examples: int, dtype: np.dtype) -> np.ndarray:
    # NumPy sums a lone network's lone example in another order, so a stack must do so too.
    if examples == 1:
        return aligned_zeros((networks, classes, 1), dtype).swapaxes(0, 1)
    return aligned_zeros((classes, networks, examples), dtype)


def right_places(labels: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """Where the right class of each example lies in the memory of `logits`, for each network."""
    _, networks, examples = logits.shape
    by_class, by_network, _ = (stride // logits.itemsize for stride in logits.strides)
    return by_class * labels + (by_network * np.arange(networks)[:, None] + np.arange(examples))


def _to_odds(logits: np.ndarray, right: np.ndarray) -> Terms:
    """Turn logits into odds, in place. Returns their totals, and the log odds of the `right`."""
    logits -= np.maximum.reduce(logits)
    log_odds = logits.ravel("K").take(right)
    return np.add.reduce(np.exp(logits, out=logits)), log_odds


def evaluate(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each network's mean loss. The logits are turned into odds."""
    return mean_loss(*_to_odds(logits, right_places(labels, logits)))


def to_error(logits: np.ndarray, right: np.ndarray, factor: np.ndarray) -> Terms:
    """Turn logits into `factor` times the slope of each example's loss, in place."""
    totals, log_odds = _to_odds(logits, right)
    np.subtract.at(logits.ravel("K"), right.ravel(), totals.ravel())
    logits *= factor / totals
    return totals, log_odds


def mean_loss(totals: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Training does not wait for this, so it takes the terms of many batches at once."""
    return np.add.reduce(np.log(totals) - log_odds, axis=-1) / totals.shape[-1]
