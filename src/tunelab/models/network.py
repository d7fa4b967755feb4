"""The forward and backward pass of a stack of equally shaped networks.

Examples are columns, so a layer's input has the shape (networks, units + 1, examples). Its last
row is all ones, and the last column of the layer's weight matrix is the bias.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tunelab.models import loss
from tunelab.models.memory import aligned_zeros

Random = np.random.Generator | np.random.RandomState

# Each activation works in place, and its slope is written in terms of its output.
# NumPy takes the maximum with an array of zeros several times as fast as with the number.
ACTIVATIONS = {
    "relu": (lambda z, zeros: np.maximum(z, zeros, out=z), lambda a: (a > 0).astype(a.dtype)),
    "tanh": (lambda z, _: np.tanh(z, out=z), lambda a: 1 - a * a),
    "sigmoid": (lambda z, _: np.divide(1 + np.tanh(z / 2), 2, out=z), lambda a: a * (1 - a)),
}
INITIAL_VARIANCE = {
    "he": lambda fan_in, fan_out: 2 / fan_in,
    "xavier": lambda fan_in, fan_out: 2 / (fan_in + fan_out),
    "small": lambda fan_in, fan_out: 1e-4,
}


def generator(seed: int, portable: bool) -> Random:
    """NumPy promises the same numbers in every version only for its older generator."""
    return np.random.RandomState(seed) if portable else np.random.default_rng(seed)


def initial_parameters(
    sizes: Sequence[int], init: str, seed: int, portable: bool = False
) -> np.ndarray:
    """One network's random weights and zero biases, as a flat row."""
    rng = generator(seed, portable)
    layers = []
    for fan_in, fan_out in pairwise(sizes):
        layer = np.zeros((fan_out, fan_in + 1), np.float64 if portable else np.float32)
        deviation = INITIAL_VARIANCE[init](fan_in, fan_out) ** 0.5
        layer[:, :-1] = rng.normal(0, deviation, (fan_out, fan_in))
        layers.append(layer.ravel())
    return np.concatenate(layers)


def as_layers(flat: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    """Views of flat rows of parameters as one stack of matrices per layer."""
    shapes = [(fan_out, fan_in + 1) for fan_in, fan_out in pairwise(sizes)]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    parts = np.split(flat, ends[:-1], axis=1)
    return [part.reshape(len(flat), *shape) for part, shape in zip(parts, shapes)]


class Batch(NamedTuple):
    """The inputs are laid out both ways, since BLAS is half as fast on a transposed view."""

    rows: np.ndarray
    columns: np.ndarray
    right: np.ndarray  # from `loss.right_places`


class Pass:
    """The way through a stack's layers for batches of one size. Each batch reuses its arrays."""

    def __init__(self, layers: Sequence[np.ndarray], activation: str, examples: int) -> None:
        self.layers = layers
        self.activate, self.slope = ACTIVATIONS[activation]
        networks, dtype = len(layers[0]), layers[0].dtype
        shapes = [(networks, layer.shape[2], examples) for layer in layers[1:]]
        self.outputs = [aligned_zeros(shape, dtype) for shape in shapes]
        self.zeros = {shape: aligned_zeros(shape, dtype) for shape in set(shapes)}
        self.logits = loss.blank_logits(layers[-1].shape[1], networks, examples, dtype)

    @cached_property
    def errors(self) -> list[np.ndarray]:
        return [aligned_zeros(hidden.shape, hidden.dtype) for hidden in self.outputs]

    def forward(self, x: np.ndarray, masks: Sequence[np.ndarray] = ()) -> list[np.ndarray]:
        """Fill `outputs` and `logits`, and return each layer's input after dropout."""
        inputs = [x]
        for depth, hidden in enumerate(self.outputs):
            np.matmul(self.layers[depth], inputs[-1], out=hidden[:, :-1])
            self.activate(hidden, self.zeros[hidden.shape])
            hidden[:, -1] = 1
            inputs.append(hidden * masks[depth] if masks else hidden)
        np.matmul(self.layers[-1], inputs[-1], out=self.logits.swapaxes(0, 1))
        return inputs

    def backpropagate(
        self,
        gradients: Sequence[np.ndarray],
        batch: Batch,
        factor: np.ndarray,
        masks: Sequence[np.ndarray] = (),
    ) -> loss.Terms:
        """Fill `gradients` with `factor` times those of the summed loss, and return its terms."""
        inputs = self.forward(batch.columns, masks)
        terms = loss.to_error(self.logits, batch.right, factor)
        error = self.logits.swapaxes(0, 1)
        for depth in reversed(range(len(self.layers))):
            np.matmul(error, inputs[depth].mT if depth else batch.rows, out=gradients[depth])
            if depth:
                error = np.matmul(self.layers[depth].mT, error, out=self.errors[depth - 1])
                error *= self.slope(self.outputs[depth - 1])
                if masks:
                    error *= masks[depth - 1]
                error = error[:, :-1]
        return terms


def forward(
    layers: Sequence[np.ndarray], x: np.ndarray, activation: str
) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
    """Each layer's input, each hidden layer's output, and the logits."""
    once = Pass(layers, activation, x.shape[-1])
    return once.forward(x), once.outputs, once.logits
