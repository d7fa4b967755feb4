"""Lesson 2's case: a narrow peak among six knobs, which 59 random trials did not find."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tunelab import plots
from tunelab.cases import Case, read
from tunelab.cases.prices import sales
from tunelab.checks import Mistake
from tunelab.plots import grid_vs_random as pictures

# Each of these knobs is a reach: how far apart in its column two houses can be and still be alike.
COLUMNS = {
    "size": "gr_liv_area",
    "age": "year_built",
    "basement": "total_bsmt_sf",
    "garage": "garage_area",
    "lot": "lot_area",
}
# A setting near the top, with the reaches in standard deviations. A rate over 2 diverges.
SOUND = dict(size=8, age=8, basement=9, garage=12, lot=16, learning_rate=0.7)
VALUES, DECADES = 41, 2.8
SPARE_DECADES = dict.fromkeys(("size", "age", "basement"), (0.15, 1.0))
SPARE_DECADES |= dict(garage=(0.1, 0.7), lot=(0.1, 0.7), learning_rate=(0.75, 1.6))
LANDMARKS, PENALTY, STEPS = 24, 0.003, 256
EARLIER_TRIALS = 59
# The held-back houses are a little easier to price, so the bar there is higher than the goal.
GOAL, BAR = 0.78, 0.789
MARGIN = 0.001  # ample, since nothing here is chaotic

Trial = tuple[dict[str, float], float]


@functools.cache
def _squared_gaps(part: str) -> np.ndarray:
    """From each house to each landmark house, in each column."""
    parts = sales(*COLUMNS.values())
    return (parts[part].x[:, None] - parts["training"].x[:LANDMARKS]) ** 2


@np.errstate(all="ignore")
def _score(knobs: Mapping[str, float], part: str) -> float:
    """Price each house by its likeness to the landmarks. NaN means that training diverged."""
    parts = sales(*COLUMNS.values())
    sharpness = np.array([knobs[knob] for knob in COLUMNS]) ** -2.0
    x, unseen = (np.exp(-(_squared_gaps(p) @ sharpness).clip(max=50)) for p in ("training", part))
    centre, y = x.mean(axis=0), parts["training"].y
    x -= centre
    # Gradient descent on a squared error has a closed form along each axis of its curvature.
    curvatures, axes = np.linalg.eigh(x.T @ x / len(x) + PENALTY * np.eye(LANDMARKS))
    left = (1 - knobs["learning_rate"] * curvatures / curvatures[-1]) ** STEPS
    if not left.max() <= 1:
        return math.nan
    weights = axes @ ((1 - left) / curvatures * (y @ x @ axes) / len(x))
    return parts[part].explained((unseen - centre) @ weights + y.mean())


class NarrowPeak(Case):
    """`space` lists each knob's values, `earlier` is the colleague's log, `score` makes a trial."""

    lesson = "02-grid-vs-random"
    par = 170

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("space")
        # Where each knob is sound, in the student's units.
        self._sound = {knob: draws.log_uniform(1, 1000) for knob in SOUND}
        self._sound["learning_rate"] /= 10_000
        # A knob that runs backwards is one over its reach. With that, and lists that run on past
        # the sound value by different amounts, no tip on where to look suits another student.
        self._directions = {knob: draws.pick([1, -1]) for knob in COLUMNS} | {"learning_rate": 1}
        self._space = {}
        for knob, sound in self._sound.items():
            decades = np.linspace(-DECADES, 0, VALUES) + draws.uniform(*SPARE_DECADES[knob])
            values = sound * 10 ** (self._directions[knob] * decades)
            self._space[knob] = sorted(float(f"{value:.2g}") for value in values)

    @property
    def space(self) -> dict[str, list[float]]:
        return {knob: list(values) for knob, values in self._space.items()}

    @functools.cached_property
    def earlier(self) -> list[Trial]:
        """Random trials, of which the first diverged and none came near the goal."""
        draws, log = self.draws("earlier"), list[Trial]()
        while len(log) < EARLIER_TRIALS:
            setting = {knob: draws.pick(values) for knob, values in self._space.items()}
            score = self._try(setting)
            if math.isnan(score) or (log and score < GOAL - 0.04):
                log.append((setting, score))
        return log

    def note(self) -> str:
        scores = np.array([score for _, score in self.earlier])
        return (
            "> My model prices a house by its likeness to other houses. Five knobs weigh a "
            "house's size, age, basement, garage and lot, in units that nobody wrote down. "
            "The sixth is the learning rate. The score is the share of the "
            f"variance in prices that it explains. I ran {len(scores)} random trials: "
            f"{np.isnan(scores).sum()} diverged, and the best scored {np.nanmax(scores):.2f}. By "
            "the well-known rule, that is within 5% of the best possible. Yet another team claims "
            f"{GOAL} from the same lists of values. Can you match them? We pay for every trial."
        )

    def score(self, setting: Mapping[str, float]) -> float:
        """One trial: the validation score of a dict from knob to value, or NaN if it diverges."""
        setting = self.form()(setting, "setting")
        score = self._try(setting)
        self.record(setting=setting, score=score)
        return score

    def _try(self, setting: Mapping[str, float], part: str = "validation") -> float:
        factors = {k: (setting[k] / self._sound[k]) ** self._directions[k] for k in SOUND}
        return _score({knob: SOUND[knob] * factor for knob, factor in factors.items()}, part)

    def form(self) -> read.Reader:
        return read.fields({knob: read.number(v[0], v[-1]) for knob, v in self._space.items()})

    def judge(self, answer: dict[str, Any]) -> str:
        score = self._try(answer, "held back")
        if math.isnan(score):
            raise Mistake(
                "this setting diverges.",
                "Its score is NaN. If it came out on top of your log, how was the top chosen? "
                "Look at what the diverged trials have in common.",
            )
        if not self.below(score, BAR, MARGIN):
            return "the setting is near the top, on houses that no trial saw."
        if self._try(answer) >= GOAL:
            raise Mistake(
                "this setting only just meets the goal, and falls short on other houses.",
                "The best score in a log is partly luck. Search a little longer around it, to "
                "leave yourself some room.",
            )
        raise Mistake(
            "this setting is not near the top.",
            f"Aim for a `case.score` of {GOAL} or more. Far fewer than 5% of the settings do that "
            "well. Look at where the best trials so far lie in each list, and let that choose "
            "your next trials. If you are doing so already, go on with shorter lists.",
        )

    def debrief(self, answer: dict[str, Any]) -> None:
        print("The rule of 59 promised a place in the top 5%, and the goal lay far above that.")
        print("Five knobs had to be good at once, which is rare by luck, and easy step by step.")
        print("The learning rate mattered little, as long as it did not diverge.")
        sweeps = {
            knob: [self._try(answer | {knob: value}) for value in values]
            for knob, values in self._space.items()
        }
        alt = "Six curves of the score. Five fall steeply at one end; the learning rate diverges."
        title = "Turned alone from your setting, each knob has a ruinous end"
        with plots.figure(title, alt, len(sweeps), 3.4, sharey=True) as axes:
            pictures.slices(axes, self._space, sweeps, answer, GOAL)
