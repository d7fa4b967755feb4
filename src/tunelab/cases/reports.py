"""The colleague's nearest-neighbour models in lesson 5's case, each with its leak or with none."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tunelab import data
from tunelab.cases import Draws

Pair = tuple[np.ndarray, np.ndarray]

ROWS, COPIES, FUTURE_ROWS, FOLDS = 1000, 450, 250, 5
FOLD_OF_ROW = Draws.of("colleague's folds").permutation(ROWS) % FOLDS
# What is flagged: a column, and the range of it that counts.
FLAGS = {
    "dear houses": ("sale_price", 260_001, np.inf),
    "cheap houses": ("sale_price", 0, 109_999),
    "tiny lots": ("lot_area", 0, 3999),
    "modest lots": ("lot_area", 0, 6999),
    "huge lots": ("lot_area", 14_001, np.inf),
    "narrow lots": ("lot_frontage", 1, 47),
    "three-car garages": ("garage_cars", 3, np.inf),
    "large basements": ("total_bsmt_sf", 1501, np.inf),
    "small houses": ("gr_liv_area", 0, 999),
    "old houses": ("year_built", 0, 1939),
    "new houses": ("year_built", 2005, np.inf),
}
CLUES = {
    "price": "sale_price",
    "lot size": "lot_area",
    "frontage": "lot_frontage",
    "ground floor": "first_flr_sf",
    "garage size": "garage_area",
    "floor area": "gr_liv_area",
    "rooms": "totrms_abvgrd",
}
# A flag, a clue and its weight. Those listed have a leak well beyond the noise of a sound split,
# and honest scores that differ from one to the next.
SAME_STREETS = [
    ("huge lots", "price", 9),
    ("huge lots", "frontage", 1),
    ("small houses", "lot size", 3),
    ("large basements", "lot size", 3),
    ("cheap houses", "floor area", 3),
    ("three-car garages", "price", 3),
    ("dear houses", "floor area", 3),
    ("modest lots", "frontage", 9),
    ("old houses", "price", 3),
]
RECIPES = {
    "copies": SAME_STREETS,
    "none": [*SAME_STREETS, ("new houses", "price", 1), ("three-car garages", "garage size", 9)],
    "groups": [
        ("tiny lots", "price", 1),
        ("narrow lots", "price", 3),
        ("modest lots", "rooms", 3),
        ("new houses", "price", 3),
        ("large basements", "floor area", 9),
        ("modest lots", "frontage", 9),
        ("small houses", "ground floor", 3),
    ],
    "time": [
        ("tiny lots", "floor area", 9),
        ("narrow lots", "price", 3),
        ("narrow lots", "ground floor", 9),
    ],
}


class Scores(NamedTuple):
    """Shares got right, over all the held-out rows of a trial."""

    accuracy: float
    baseline: float  # the accuracy of never flagging
    rare: float
    common: float
    id: str = ""  # a trial's, for the answer to cite

    @classmethod
    def of(cls, truth: np.ndarray, flagged: np.ndarray) -> "Scores":
        right = truth == flagged
        accuracy, baseline, rare, common = (
            float(hits.mean()) for hits in (right, ~truth, right[truth], right[~truth])
        )
        return cls(accuracy, baseline, rare, common)

    @property
    def balanced(self) -> float:
        return (self.rare + self.common) / 2


@functools.cache
def ames() -> dict[str, np.ndarray]:
    return data.ames()


@functools.cache
def _ranks(column: str) -> np.ndarray:
    """Whole numbers, so that distances are exact and every machine finds the same neighbour."""
    values = ames()[column]
    return np.searchsorted(np.sort(values), values).astype(float)


def _by_fold(rows: np.ndarray, folds: np.ndarray) -> list[Pair]:
    return [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]


@dataclass(frozen=True)
class Report:
    """One of the colleague's models. Its pairs hold row numbers of the whole town."""

    leak: str
    flag: str
    clue: str
    weight: int  # of the clue in the distance, where place and year have 3
    houses: np.ndarray
    sound: list[list[Pair]]  # ways to split that imitate the job
    job: list[Pair]  # the job itself, on houses that the student never sees

    @classmethod
    def draw(cls, leak: str, recipe: tuple[str, str, int], draws: Draws) -> "Report":
        year = ames()["year_built"]
        town = draws.permutation(len(year)).astype(np.int16)  # small, for many splits are kept
        houses, others = town[:ROWS], town[ROWS : 2 * ROWS]
        if leak == "time":
            # Houses built since the sales began in 2006 are too few to be a future.
            town = town[year[town] <= 2006][: ROWS + FUTURE_ROWS]
            past, future = np.split(town[np.argsort(year[town], kind="stable")], [ROWS])
            houses, job = draws.permutation(past), [(past, future)]
            cuts = np.linspace(0, ROWS, FOLDS + 2, dtype=int)[1:]
            forward = [(past[:start], past[start:end]) for start, end in itertools.pairwise(cuts)]
            sound = [forward, *([(past[:-last], past[-last:])] for last in (ROWS // 5, ROWS // 3))]
        elif leak == "groups":
            names, group = np.unique(ames()["neighborhood"], return_inverse=True)
            fold_of = (draws.permutation(len(names)) % FOLDS)[group]
            sound = [_by_fold(houses, fold_of[houses]), _by_fold(houses, group[houses])]
            job = [
                (houses[fold_of[houses] != k], others[fold_of[others] == k]) for k in range(FOLDS)
            ]
        else:
            distinct = houses[: ROWS - COPIES * (leak == "copies")]
            houses = draws.permutation(np.resize(distinct, ROWS))
            sound = [_by_fold(houses, (draws.permutation(len(year)) % FOLDS)[houses])]
            if leak == "none":
                sound.append(_by_fold(houses, FOLD_OF_ROW))
            job = [(distinct, others)]
        return cls(leak, *recipe, houses, sound, job)

    @functools.cached_property
    def rare(self) -> np.ndarray:
        column, low, high = FLAGS[self.flag]
        return (low <= ames()[column]) & (ames()[column] <= high)

    def scores(self, pairs: list[Pair]) -> Scores:
        """Give each held-out house the label of the nearest training house."""
        place = ["latitude", "longitude", "year_built"][: 3 if self.leak == "time" else 2]
        x = np.column_stack(
            [*(3 * _ranks(c) for c in place), self.weight * _ranks(CLUES[self.clue])]
        )
        nearest = [t[cdist(x[h], x[t], "sqeuclidean").argmin(axis=1)] for t, h in pairs]
        held = np.concatenate([held for _, held in pairs])
        return Scores.of(self.rare[held], self.rare[np.concatenate(nearest)])

    def leaks(self, train: np.ndarray, held: np.ndarray) -> bool:
        """Whether this split tells the model something that the job will not."""
        if self.leak == "time":
            year = ames()["year_built"]
            return bool(year[train].max() > year[held].min())
        if self.leak == "groups":
            train, held = ames()["neighborhood"][train], ames()["neighborhood"][held]
        return not set(train).isdisjoint(held)

    @functools.cached_property
    def reported(self) -> Scores:
        return self.scores(_by_fold(self.houses, FOLD_OF_ROW))

    @functools.cached_property
    def honest(self) -> list[float]:
        """The balanced accuracy at the job itself, and then under each sound split."""
        return [self.scores(pairs).balanced for pairs in (self.job, *self.sound)]
