"""The training loop, for a stack of runs that share one `Settings.stack_key`."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np

from tunelab.models import network
from tunelab.models.loss import evaluate, mean_loss, right_places
from tunelab.models.memory import aligned_zeros
from tunelab.models.optimiser import Optimiser, column
from tunelab.models.settings import Settings

BLOCK_NUMBERS = 30_000  # of data gathered at once: few calls, and it stays in the cache


class Stack:
    """Networks that train in lockstep. No number ever passes from one to another."""

    def __init__(self, runs: Sequence[Settings], sizes: Sequence[int]) -> None:
        self.shared = runs[0]
        starts = {(run.init, run.init_seed) for run in runs}
        portable = self.shared.portable
        initial = {start: network.initial_parameters(sizes, *start, portable) for start in starts}
        rows = [initial[run.init, run.init_seed] for run in runs]
        shape, dtype = (len(rows), rows[0].size), rows[0].dtype
        self.parameters = np.stack(rows, out=aligned_zeros(shape, dtype))
        self.gradient = aligned_zeros(shape, dtype)
        self.layers = network.as_layers(self.parameters, sizes)
        self.gradients = network.as_layers(self.gradient, sizes)
        self.pass_for = cache(partial(network.Pass, self.layers, self.shared.activation))

        is_weight = np.ones_like(self.parameters[:1])
        for layer in network.as_layers(is_weight, sizes):
            layer[..., -1] = 0
        self.optimiser = Optimiser(runs, is_weight)

        self.shufflers = _generators([run.shuffle_seed for run in runs], portable)
        self.droppers = _generators([run.dropout_seed for run in runs], portable)
        self.dropout = column(runs, "dropout")[..., None]
        self.drops = self.dropout.any()

    def train_epoch(self, x: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """One pass over the rows of `x`. Returns each network's loss on each batch."""
        order = np.stack([rng.permutation(len(x)) for rng in self.shufflers])
        blocks = _blocks(order, x.shape[1], int(self.shared.batch_size))
        losses = [self._train_on(x.take(rows, axis=0), labels.take(rows)) for rows in blocks]
        self.optimiser.end_epoch()
        return np.concatenate(losses).T.copy()

    def validate(self, x: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each network's loss and odds, without dropout, for examples as columns."""
        way = self.pass_for(x.shape[1])
        way.forward(x)
        return evaluate(way.logits, labels), way.logits

    def _train_on(self, x: np.ndarray, labels: np.ndarray) -> np.ndarray:
        examples = labels.shape[-1]
        way, terms = self.pass_for(examples), []
        factor = np.repeat(self.optimiser.factor / examples, examples, axis=1)
        for batch in map(network.Batch, x, x.mT.copy(), right_places(labels, way.logits)):
            masks = self._dropout_masks(examples) if self.drops else []
            terms.append(way.backpropagate(self.gradients, batch, factor, masks))
            self.optimiser.step(self.parameters, self.gradient)
        return mean_loss(*map(np.array, zip(*terms)))

    def _dropout_masks(self, examples: int) -> list[np.ndarray]:
        shape = (self.shared.depth, self.shared.width + 1, examples)
        draws = np.stack([_uniform(rng, shape) for rng in self.droppers], axis=1)
        masks = (draws >= self.dropout) / (1 - self.dropout)
        masks[:, :, -1] = 1  # the row of ones carries the bias
        return list(masks)


def _blocks(order: np.ndarray, columns: int, batch_size: int) -> Iterator[np.ndarray]:
    """The rows of several batches of one size, in the shape (batches, orders, examples)."""
    orders, rows = order.shape
    whole = rows - rows % batch_size
    stride = batch_size * max(1, BLOCK_NUMBERS // (orders * columns * batch_size))
    for start, end in pairwise(sorted({*range(0, whole, stride), whole, rows})):
        yield order[:, start:end].reshape(orders, -1, min(batch_size, end - start)).swapaxes(0, 1)


def _generators(seeds: Sequence[int], portable: bool) -> list[network.Random]:
    """One generator a run, or a single one to broadcast when all would draw the same numbers."""
    needed = seeds[:1] if len(set(seeds)) == 1 else seeds
    return [network.generator(seed, portable) for seed in needed]


def _uniform(rng: network.Random, shape: tuple[int, ...]) -> np.ndarray:
    if isinstance(rng, np.random.RandomState):
        return rng.random_sample(shape)
    return rng.random(shape, np.float32)
