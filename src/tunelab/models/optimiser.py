"""The update rules, applied to one flat row of parameters per network."""

from collections.abc import Sequence

import numpy as np

from tunelab.models.memory import aligned_zeros
from tunelab.models.settings import Settings

ADAM_BETA2 = 0.999
ADAM_EPSILON = 1e-8


def column(runs: Sequence[Settings], knob: str) -> np.ndarray:
    """One knob's value in each run, shaped to broadcast over that run's row."""
    return np.array([[getattr(run, knob)] for run in runs], np.float32)


class Optimiser:
    """SGD, momentum or Adam, with its own rate and weight decay for each network.

    It takes the gradient times `factor`. For SGD and momentum that is the learning rate, which is
    cheaper to apply to the few outputs of a network than to its many weights.
    """

    def __init__(self, runs: Sequence[Settings], is_weight: np.ndarray) -> None:
        self.rule = runs[0].optimiser
        self.shrinks = runs[0].decoupled or self.rule == "sgd"  # for which the two are the same
        self.schedule, self.rate_decay = column(runs, "learning_rate"), column(runs, "lr_decay")
        self.beta = column(runs, "momentum").astype(is_weight.dtype)
        self.decay = column(runs, "weight_decay") * is_weight
        self.decays = self.decay.any()
        self.velocity = aligned_zeros(self.decay.shape, is_weight.dtype)
        self.square = aligned_zeros(self.decay.shape, is_weight.dtype)
        self.scratch = aligned_zeros(self.decay.shape, is_weight.dtype)
        self.terms = np.zeros_like(self.beta)  # 1 + beta + beta ** 2 + ..., one for each step
        self.steps = 0
        self._use_rate()

    def step(self, parameters: np.ndarray, gradient: np.ndarray) -> None:
        """Update `parameters` in place. `gradient` is used as scratch space."""
        if self.decays and self.shrinks:
            parameters *= self.pull
        elif self.decays:
            gradient += np.multiply(self.pull, parameters, out=self.scratch)
        if self.rule == "sgd":
            parameters -= gradient
        else:
            self.velocity *= self.beta
            self.velocity += gradient
            parameters -= self.velocity if self.rule == "momentum" else self._adam_move(gradient)

    def end_epoch(self) -> None:
        self.schedule *= self.rate_decay
        if self.rule == "momentum":
            self.velocity *= self.rate_decay
        self._use_rate()

    def _use_rate(self) -> None:
        self.rate = self.schedule.astype(self.decay.dtype)
        self.factor = np.ones_like(self.rate) if self.rule == "adam" else self.rate
        if self.decays:
            self.pull = 1 - self.rate * self.decay if self.shrinks else self.factor * self.decay

    def _adam_move(self, gradient: np.ndarray) -> np.ndarray:
        # Both running averages are kept as plain decayed sums, and divided by their terms below.
        self.steps += 1
        self.terms = 1 + self.beta * self.terms
        root_terms = ((1 - ADAM_BETA2**self.steps) / (1 - ADAM_BETA2)) ** 0.5
        self.square *= ADAM_BETA2
        self.square += np.square(gradient, out=gradient)
        np.sqrt(self.square, out=gradient)
        gradient += ADAM_EPSILON * root_terms
        np.divide(self.velocity, gradient, out=gradient)
        gradient *= self.rate * root_terms / self.terms
        return gradient
