"""Train one setting, or sweep many, and report how each run went."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import numpy as np
from tqdm import tqdm

from tunelab.data import Split
from tunelab.models import network, plan, threads
from tunelab.models.loss import evaluate
from tunelab.models.settings import SEEDS, Settings
from tunelab.models.stack import Stack

DIVERGED_LOSS = 1e6
SECONDS_BEFORE_PROGRESS_BAR = 10
# To broadcast an array, NumPy first copies it out to fill its buffer, if several rows fit in that.
# With a small buffer it skips the copy, and takes a third of the time.
SMALL_BUFFER = 512


@dataclass(frozen=True)
class Encoding:
    """How rows and labels become what the network takes."""

    centre: np.ndarray
    scale: np.ndarray
    classes: np.ndarray

    @classmethod
    def fit(cls, split: Split, normalise: bool) -> "Encoding":
        x = np.asarray(split.x_train, float)
        varies = normalise & (np.ptp(x, axis=0) > 0)
        classes = np.union1d(split.y_train, split.y_val)
        return cls(normalise * x.mean(axis=0), np.where(varies, x.std(axis=0), 1), classes)

    def sizes(self, run: Settings) -> list[int]:
        """The number of units in each layer of that run's network, from the inputs on."""
        return [len(self.centre), *[int(run.width)] * run.depth, len(self.classes)]

    def inputs(self, x: np.ndarray) -> np.ndarray:
        return np.column_stack([(x - self.centre) / self.scale, np.ones(len(x))]).astype(np.float32)

    def labels(self, y: np.ndarray) -> np.ndarray:
        """Each label's place among the classes."""
        if len(unknown := np.setdiff1d(y, self.classes)):
            raise ValueError(f"the network was not trained on the label {unknown[0]}")
        return np.searchsorted(self.classes, y)


@dataclass(frozen=True, eq=False)
class Run:
    """A trained network and its curves. From the point at which a run diverged, they hold NaN."""

    settings: Settings
    diverged: bool
    val_accuracy: float  # after the last epoch
    train_loss: np.ndarray = field(repr=False)  # per epoch: the mean over its batches, no penalty
    val_loss: np.ndarray = field(repr=False)  # per epoch: at its end, without dropout
    batch_loss: np.ndarray = field(repr=False)  # per step
    layers: list[np.ndarray] = field(repr=False)  # the last column of each holds its biases
    encoding: Encoding = field(repr=False)

    @property
    def rates(self) -> np.ndarray:
        """The learning rate in each epoch."""
        decay = np.float64(self.settings.lr_decay) ** np.arange(self.settings.epochs)
        return self.settings.learning_rate * decay

    @property
    def weights(self) -> np.ndarray:
        """All weights, without the biases, in one flat array."""
        return np.concatenate([layer[:, :-1].ravel() for layer in self.layers])

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        """One row per example and one column per class."""
        return self._evaluate(x, np.full(len(x), self.encoding.classes[0]))[1].T

    def loss(self, x: np.ndarray, y: np.ndarray) -> float:
        return self._evaluate(x, y)[0]

    def accuracy(self, x: np.ndarray, y: np.ndarray) -> float:
        predicted = self.encoding.classes[self.probabilities(x).argmax(axis=1)]
        return np.nan if self.diverged else float(np.mean(predicted == y))

    @np.errstate(all="ignore")
    def _evaluate(self, x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        layers = [layer[None] for layer in self.layers]
        logits = network.forward(layers, self.encoding.inputs(x).T, self.settings.activation)[-1]
        loss = evaluate(logits, self.encoding.labels(y))
        return float(loss[0]), logits[:, 0] / logits.sum(axis=0)


def train(split: Split, **knobs: Any) -> Run:
    """Train one network. `knobs` are fields of `Settings`; `seed=` sets all three seeds."""
    return sweep(split, [knobs])[0]


def sweep(split: Split, settings: Iterable[Mapping[str, Any]], **shared: Any) -> list[Run]:
    """Train one network per dict of knobs, on top of the `shared` knobs, and keep their order."""
    _validate(split)
    wanted = [_settings({**shared, **knobs}) for knobs in settings]
    groups = defaultdict(list)
    for run in dict.fromkeys(wanted):
        groups[run.stack_key].append(run)
    encodings = {flag: Encoding.fit(split, flag) for flag in {run.normalise for run in wanted}}

    light: plan.Stacks = []
    heavy: plan.Stacks = []
    for group in groups.values():
        sizes = encodings[group[0].normalise].sizes(group[0])
        stacks, threaded = plan.cut(group, sizes, split)
        (heavy if threaded else light).extend(stacks)

    finished: dict[Settings, Run] = {}
    total, stop = sum(map(len, groups.values())), Event()
    with tqdm(total=total, unit="run", delay=SECONDS_BEFORE_PROGRESS_BAR, leave=False) as bar:

        def finish(runs: Sequence[Settings]) -> None:
            encoding = encodings[runs[0].normalise]
            finished.update(zip(runs, _train_stack(split, runs, encoding, stop)))
            bar.update(len(runs))

        for runs in light:
            finish(runs)
        if heavy:
            threads.share(finish, heavy, stop)
    return [finished[run] for run in wanted]


def _settings(knobs: dict[str, Any]) -> Settings:
    return Settings(**(dict.fromkeys(SEEDS, knobs.pop("seed", 0)) | knobs))


def _validate(split: Split) -> None:
    for name, x, y in (("training", *split[:2]), ("validation", *split[2:])):
        if np.ndim(x) != 2 or np.shape(y) != (len(x),) or len(x) == 0:
            shapes = f"{np.shape(x)} and {np.shape(y)}"
            raise ValueError(f"the {name} data must have shapes (n, d) and (n,), not {shapes}")
        if not np.isfinite(x).all():
            raise ValueError(f"the {name} inputs hold NaN or infinity")


@np.errstate(all="ignore")
def _train_stack(
    split: Split, runs: Sequence[Settings], encoding: Encoding, stop: Event
) -> list[Run]:
    np.setbufsize(SMALL_BUFFER)  # until `errstate` ends
    x, labels = encoding.inputs(split.x_train), encoding.labels(split.y_train)
    x_val, val_labels = encoding.inputs(split.x_val).T.copy(), encoding.labels(split.y_val)
    stack = Stack(runs, encoding.sizes(runs[0]))
    batch_losses, val_losses = [], []
    for _ in range(runs[0].epochs):
        if stop.is_set():
            return []
        batch_losses.append(stack.train_epoch(x, labels))
        val_loss, odds = stack.validate(x_val, val_labels)
        val_losses.append(val_loss)

    batch_loss = np.stack(batch_losses, axis=1).astype(float)
    val_loss = np.stack(val_losses, axis=1).astype(float)
    batch_sizes = np.bincount(np.arange(len(x)) // runs[0].batch_size)
    train_loss = np.average(batch_loss, axis=2, weights=batch_sizes)
    lost = np.logical_or.accumulate(~(np.maximum(train_loss, val_loss) < DIVERGED_LOSS), axis=1)
    train_loss[lost] = val_loss[lost] = np.nan
    # The steps before the blow-up are kept, as they show how the run began.
    blown = ~(batch_loss < DIVERGED_LOSS)
    blown[..., -1] = True
    batch_loss = batch_loss.reshape(len(runs), -1)
    blown = (blown & lost[..., None]).reshape(batch_loss.shape)
    blown[:, 0] = False
    batch_loss[np.logical_or.accumulate(blown, axis=1)] = np.nan
    diverged = lost[:, -1]
    stack.parameters[diverged] = np.nan
    correct = odds.argmax(axis=0) == val_labels
    accuracy = np.where(diverged, np.nan, correct.mean(axis=1))
    return [
        Run(
            settings=settings,
            diverged=bool(diverged[k]),
            val_accuracy=float(accuracy[k]),
            train_loss=train_loss[k],
            val_loss=val_loss[k],
            batch_loss=batch_loss[k],
            layers=[layer[k] for layer in stack.layers],
            encoding=encoding,
        )
        for k, settings in enumerate(runs)
    ]
