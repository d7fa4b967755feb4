"""Lesson 1's case: ten unlabelled dials, and a colleague who is stuck on a ridge."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from tunelab import plots
from tunelab.cases import Case, Draws, read
from tunelab.cases.prices import sales
from tunelab.checks import Mistake
from tunelab.plots import knob_priority as pictures

DIALS = tuple("ABCDEFGHIJ")
POSITIONS = range(1, 8)
SETTING = read.fields(dict.fromkeys(DIALS, read.whole(POSITIONS[0], POSITIONS[-1])))
COLUMNS = (
    *("gr_liv_area", "lot_area", "total_bsmt_sf", "garage_area", "year_built", "year_remod_add"),
    *("full_bath", "bedroom_abvgr", "fireplaces", "wood_deck_sf"),
)
# Larger inputs need smaller weights, which the penalty hurts less. But they need a lower rate too.
PAIR = ("scale of the inputs", "learning rate")
# These can only do harm. Each runs up to full harm on a wide dial, and to a trace on a narrow one.
SIDES = {
    "rounding of inputs": "rounded the inputs",
    "cap on inputs": "put a cap on the inputs",
    "inputs left blank": "left some inputs blank",
    "trimming of weights": "rounded the weights towards zero",
    "pruning of weights": "set small weights to zero",
    "rounding of prices": "rounded the predicted prices",
    "cap on prices": "put a cap on the predicted prices",
    "mark-up on prices": "added a mark-up to the predicted prices",
}
NARROW = 0.02
NOTCH, STEPS, START_RATE = 2.5, 8, 0.55
MATTERS = 0.05
GOAL, BAR = 0.83, 0.82


@functools.cache
def _training() -> tuple[np.ndarray, np.ndarray]:
    """The curvature and slope of the squared error, scaled so that the steepest curvature is 1."""
    x, y = sales(*COLUMNS)["training"]
    steepest = np.linalg.eigvalsh(x.T @ x)[-1]
    return x.T @ x / steepest, x.T @ y / steepest


@functools.cache
def _blanking_order(shape: tuple[int, ...]) -> np.ndarray:
    return Draws.of("blanks").uniform(size=shape)


def _rounded(values: np.ndarray, step: float) -> np.ndarray:
    return np.round(values / step) * step if step else values


def _capped(values: np.ndarray, harm: float) -> np.ndarray:
    cap = 4 * 0.04**harm
    return values.clip(-cap, cap)


def _score(knobs: Mapping[str, float], penalty: float, part: str) -> float:
    """Train a linear model by gradient descent. One that is worse than guessing scores 0."""
    curvature, slope = _training()
    gain = NOTCH ** knobs["scale of the inputs"]
    rate = START_RATE / NOTCH ** knobs["learning rate"]
    w = np.zeros(len(slope))
    for _ in range(STEPS):
        w -= rate * (gain * (curvature @ w - slope) + penalty * w)
    largest = np.abs(w).max()
    if step := 0.95 * largest * knobs["trimming of weights"]:
        w = np.trunc(w / step) * step
    w[np.abs(w) < 0.99 * largest * knobs["pruning of weights"]] = 0

    houses = sales(*COLUMNS)[part]
    x = _capped(_rounded(houses.x, 5 * knobs["rounding of inputs"]), knobs["cap on inputs"])
    prices = x * (_blanking_order(x.shape) >= 0.8 * knobs["inputs left blank"] ** 2) @ w
    prices = _capped(_rounded(prices, 3 * knobs["rounding of prices"]), knobs["cap on prices"])
    return max(0.0, houses.explained(prices + 0.6 * knobs["mark-up on prices"]))


class TenDials(Case):
    """`start` is the colleague's setting, and `score` makes a trial."""

    lesson = "01-knob-priority"
    par = 80

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("dials")
        self._knobs = dict(zip(DIALS, draws.shuffled((*PAIR, *SIDES))))
        self._wide = PAIR + tuple(draws.shuffled(tuple(SIDES))[:2])
        self._penalty = draws.uniform(1.2, 1.6)
        self._values: dict[str, np.ndarray] = {}
        self._start: dict[str, int] = {}
        for dial, knob in self._knobs.items():
            start, notches = draws.whole(1, 2), np.arange(len(POSITIONS))
            if knob in PAIR:
                values = notches - start
            else:
                values = (notches / notches[-1]) ** 4 * (1 if knob in self._wide else NARROW)
            direction = draws.pick([1, -1])
            self._values[dial] = values[::direction]
            self._start[dial] = POSITIONS[::direction][start]

    @property
    def start(self) -> dict[str, int]:
        return dict(self._start)

    def note(self) -> str:
        return (
            "> We bought a model of house prices. It has ten dials, A to J, each with positions 1 "
            "to 7, and no manual. Its score runs from 0 (guessing) to 1 (perfect), "
            f"and the seller promised {GOAL}. I get {self._try(self._start):.2f}. I have "
            "turned every dial through every position, and never gained even 0.01, so I think that "
            "we were cheated. Before I complain, can you do better? And for the manual: which "
            f"dials can move the score by more than {MATTERS}? Which two form a pair, in that the "
            "best position of each depends on the other?"
        )

    def score(self, setting: Mapping[str, int]) -> float:
        """One trial: the validation score of a dict from each dial to its position."""
        setting = SETTING(setting, "setting")
        score = self._try(setting)
        self.record(setting=setting, score=score)
        return score

    def _try(self, setting: Mapping[str, int], part: str = "validation") -> float:
        knobs = {self._knobs[dial]: self._values[dial][setting[dial] - 1] for dial in DIALS}
        return _score(knobs, self._penalty, part)

    def _dials(self, knobs: tuple[str, ...]) -> list[str]:
        return [dial for dial in DIALS if self._knobs[dial] in knobs]

    def form(self) -> read.Reader:
        dial = read.one_of(*DIALS)
        matter, pair = read.list_of(dial, 1, len(DIALS)), read.list_of(dial, 2, 2)
        return read.fields({"matter": matter, "pair": pair, "setting": SETTING})

    def judge(self, answer: dict[str, Any]) -> str:
        matter, pair = sorted(set(answer["matter"])), sorted(answer["pair"])
        if len(set(pair) & set(matter)) < 2:
            raise Mistake(
                "the pair is not two of the dials that matter.",
                "If one dial changes what another does, both can move the score. Put both in "
                '"matter", or look for the pair among the dials that you listed there.',
            )
        # The lists could be guessed, so they are judged together. They come first, or the verdicts
        # on settings would be trials from which to work them out.
        if (matter, pair) != (self._dials(self._wide), self._dials(PAIR)):
            raise Mistake(
                "the dials that matter, or the pair among them, are not right.",
                "Have you tried both ends of every dial, from a setting that scores above 0? A "
                "dial can be flat near the start and steep at one end. Have you turned your pair "
                "together, and seen one dial change what the other does?",
            )
        score = self._try(answer["setting"], "held back")
        if not self.below(score, BAR):
            return "the dials are right, and the setting holds on houses that no trial saw."
        if score < self._try(self._start, "held back") + MATTERS:
            raise Mistake(
                "the dials are right, but the setting gains little or nothing on your colleague's.",
                "No single turn helps from there. Look at a small sweep of your pair around the "
                "start: which of its settings has your colleague never tried?",
            )
        raise Mistake(
            "the setting is better than your colleague's, but falls short.",
            f"Your trials should show {GOAL}. Did you stop while the score was still rising, or "
            "leave another dial on its slope?",
        )

    def _meaning(self, dial: str) -> str:
        knob, values = self._knobs[dial], self._values[dial]
        if knob in SIDES:
            return SIDES[knob]
        # Any dial may run backwards, and each notch of the learning rate divides it.
        highest = values.argmin() if knob == "learning rate" else values.argmax()
        return f"was the {knob}, which was highest at position {POSITIONS[highest]}"

    def debrief(self, answer: dict[str, Any]) -> None:
        rows, columns = self._dials(PAIR)
        for dial in self._dials(self._wide):
            print(f"{dial} {self._meaning(dial)}.")
        print("The other six were real knobs too, with ranges too narrow to matter.")
        print("A fixed weight decay kept the weights too small. Larger inputs make up for that,")
        print("but they also lengthen the steps, so training blows up unless the rate falls.")
        print("So only a trial that turned both dials at once could show the way up.")
        grid = [
            [self._try(self._start | {rows: row, columns: column}) for column in POSITIONS]
            for row in POSITIONS
        ]
        alt = "A map of two dials. Scores rise along a diagonal, beside a region of zeros."
        with plots.figure("The way up was along the diagonal", alt) as ax:
            marks = {"your colleague": self._start, "you": answer["setting"]}
            pictures.dial_map(ax, np.array(grid), rows, columns, marks)
