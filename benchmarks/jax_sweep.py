"""The work of `models.sweep` over learning rates, as one compiled JAX program.

It starts from the same weights, takes the same batches and records the same curves, in float32.
Examples are columns, which JAX too runs faster than rows.
"""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from tunelab.data import Split
from tunelab.models import Settings, network
from tunelab.models.optimiser import ADAM_BETA2, ADAM_EPSILON
from tunelab.models.trainer import Encoding

Layers = list[tuple[jax.Array, jax.Array]]  # weights and biases
Examples = tuple[jax.Array, jax.Array]  # rows of inputs and of one-hot targets
State = tuple[Layers, Layers, Layers, jax.Array]  # parameters, two decayed sums, steps taken


def logits(layers: Layers, x: jax.Array) -> jax.Array:
    x = x.T
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(weights @ x + biases[:, None])
    weights, biases = layers[-1]
    return weights @ x + biases[:, None]


def loss(layers: Layers, x: jax.Array, targets: jax.Array) -> jax.Array:
    return -jnp.sum(jax.nn.log_softmax(logits(layers, x), axis=0) * targets.T) / len(x)


def update(state: State, gradient: Layers, rate: jax.Array, knobs: Settings) -> State:
    layers, velocity, square, steps = state
    beta, steps, move = knobs.momentum, steps + 1, gradient
    if knobs.optimiser != "sgd":
        move = velocity = jax.tree.map(lambda v, g: beta * v + g, velocity, gradient)
    if knobs.optimiser == "adam":
        square = jax.tree.map(lambda s, g: ADAM_BETA2 * s + g * g, square, gradient)
        root = jnp.sqrt((1 - ADAM_BETA2) / (1 - ADAM_BETA2**steps))
        rate = rate * (1 - beta) / (1 - beta**steps) / root
        move = jax.tree.map(lambda v, s: v / (jnp.sqrt(s) + ADAM_EPSILON / root), velocity, square)
    return jax.tree.map(lambda p, m: p - rate * m, layers, move), velocity, square, steps


def train(
    knobs: Settings, rate: jax.Array, layers: Layers, orders: jax.Array, data: list[Examples]
) -> tuple[jax.Array, object, Layers]:
    """One run's validation accuracy, its losses per batch and per epoch, and its parameters."""
    (x, targets), (x_val, val_targets) = data
    whole = len(x) - len(x) % knobs.batch_size

    def step(state: State, rows: jax.Array) -> tuple[State, jax.Array]:
        value, gradient = jax.value_and_grad(loss)(state[0], x[rows], targets[rows])
        return update(state, gradient, rate, knobs), value

    def epoch(state: State, order: jax.Array) -> tuple[State, object]:
        state, losses = jax.lax.scan(step, state, order[:whole].reshape(-1, knobs.batch_size))
        if whole < len(x):
            state, last = step(state, order[whole:])
            losses = jnp.append(losses, last)
        return state, (losses, loss(state[0], x_val, val_targets))

    zeros = jax.tree.map(jnp.zeros_like, layers)
    start: State = (layers, zeros, zeros, jnp.float32(0))
    end, curves = jax.lax.scan(epoch, start, orders)
    layers = end[0]
    correct = logits(layers, x_val).argmax(axis=0) == val_targets.argmax(axis=1)
    return correct.mean(), curves, layers


def prepare(split: Split, knobs: Settings) -> tuple[object, ...]:
    """The starting parameters, each epoch's order of rows, and the encoded data."""
    encoding = Encoding.fit(split, knobs.normalise)
    sizes = encoding.sizes(knobs)
    flat = network.initial_parameters(sizes, knobs.init, knobs.init_seed)
    layers = [(layer[0, :, :-1], layer[0, :, -1]) for layer in network.as_layers(flat[None], sizes)]
    rng = np.random.default_rng(knobs.shuffle_seed)
    orders = np.stack([rng.permutation(len(split.x_train)) for _ in range(knobs.epochs)])
    one_hot = np.eye(sizes[-1], dtype=np.float32)
    data = [
        (encoding.inputs(x)[:, :-1], one_hot[encoding.labels(y)]) for x, y in (split[:2], split[2:])
    ]
    return layers, orders, data


def compiled(split: Split, rates: np.ndarray, knobs: Settings) -> Callable[[], float]:
    """Compile now. The result trains one network per rate, and returns their mean accuracy."""
    every_rate = jax.vmap(partial(train, knobs), in_axes=(0, None, None, None))
    program = jax.jit(every_rate).lower(rates, *prepare(split, knobs)).compile()
    return lambda: float(np.mean(jax.device_get(program(rates, *prepare(split, knobs)))[0]))
