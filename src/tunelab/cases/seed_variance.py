"""Lesson 4's case: three claimed improvements, of which one or two are real."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tunelab import data
from tunelab.cases import Case, Draws, read
from tunelab.checks import Mistake
from tunelab.plots import seed_variance as charts

CLAIMS = ("Eli", "Fay", "Gus")
MODELS = ("baseline", *CLAIMS)
ROWS, VAL_ROWS, JUDGING_SPLITS, BOASTING_SPLITS = 500, 100, 400, 10
USEFUL = {
    "total_bsmt_sf": "the size of the basement",
    "garage_area": "the size of the garage",
    "garage_cars": "the number of cars that the garage holds",
    "year_built": "the year of building",
    "year_remod_add": "the year of the last remodelling",
    "fireplaces": "the number of fireplaces",
}
# Columns of noise: how closely each follows the prices in the office's sales, in standard errors,
# and the penalty a row on its weight.
NOISE = {"lucky data": ((2.55, 2.7), (0.001, 0.05)), "lucky seed": ((0.9, 1.2), (1, 30))}
STORIES = {
    "lucky data": "random numbers that happen to follow these sales' prices, and no others",
    "lucky seed": "random numbers, which gain next to nothing on average",
}

# The check's bars, in deviations of a claim's paired differences. Eighty pairs give an interval
# that reaches about 0.22 to each side, and a corrected one that reaches about 1.02.
OFF_CENTRE = 0.55
REACH = {"these": (0.02, 0.8), "new": (0.55, 1.9)}


@functools.cache
def _sales() -> dict[str, np.ndarray]:
    """The columns of the ordinary sales as z-scores, with area and price as logarithms."""
    ames = data.ames()
    columns = {name: ames[name] for name in USEFUL}
    columns |= {"area": np.log(ames["gr_liv_area"]), "price": np.log(ames["sale_price"])}
    ordinary = {
        name: values[ames["sale_condition"] == "Normal"] for name, values in columns.items()
    }
    return {name: (values - values.mean()) / values.std() for name, values in ordinary.items()}


def _lucky_noise(draws: Draws, errors: np.ndarray, rows: int, strength: float) -> np.ndarray:
    """Noise whose first rows follow `errors` by `strength` standard errors, as some noise will."""
    noise, direction = draws.normal(size=rows), errors / np.linalg.norm(errors)
    noise[: len(errors)] += (strength - noise[: len(errors)] @ direction) * direction
    return noise


def _remarks(kind: str, entry: dict[str, Any], gain: float) -> Iterator[str]:
    """What became of one claim's intervals, given its gain on the held-back sales."""
    planted, (low, high) = kind == "lucky data", entry["new"]
    if planted:
        yield "These numbers were planted: about one random column in 100 is as lucky."
    if kind not in USEFUL and entry["these"][0] > 0:
        yield "Your interval for these sales is above zero: trusting it would have adopted noise."
    elif planted:
        yield "Such luck usually lifts the interval for these sales above zero. Yours escaped."
    if not low <= gain <= high:
        yield "The star is outside your interval for new sales: " + (
            "luck this rare can beat a 95% interval."
            if planted
            else "the correction can be too narrow, and the star has luck of its own."
        )


class ThreeClaims(Case):
    """`run` scores the baseline, or one colleague's model, under each of a list of seeds."""

    lesson = "04-seed-variance"
    par = 330

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("claims")
        order = draws.permutation(len(_sales()["price"]))
        sales = {column: values[order] for column, values in _sales().items()}
        baseline, price = np.column_stack([np.ones(len(order)), sales["area"]]), sales["price"]
        errors = (price - baseline @ np.linalg.lstsq(baseline[:ROWS], price[:ROWS])[0])[:ROWS]

        # Lucky data sets the two questions apart, and a real gain's interval is hard to guess.
        useful, another, *_ = draws.shuffled(USEFUL)
        kinds = draws.shuffled(["lucky data", useful, draws.pick([another, "lucky seed"])])
        self._kinds, self._penalties, added = dict(zip(CLAIMS, kinds)), {"baseline": 0.0}, []
        for claim, kind in self._kinds.items():
            if kind in USEFUL:
                added.append(sales[kind])
                # A penalty on the new weight sets the gain's size, so a real gain can be small.
                self._penalties[claim] = ROWS * draws.log_uniform(3, 100)
            else:
                strength, penalty = NOISE[kind]
                added.append(_lucky_noise(draws, errors, len(order), draws.uniform(*strength)))
                self._penalties[claim] = ROWS * draws.log_uniform(*penalty)
        self._office, self._held_back = np.split(np.column_stack([baseline, *added, price]), [ROWS])

    def _scores(self, model: str, train: np.ndarray, val: np.ndarray) -> np.ndarray:
        """Fit by least squares on the summed products `train`, and score on those of `val`."""
        used = [0, 1] if model == "baseline" else [0, 1, 2 + CLAIMS.index(model)]
        normal = train[:, used][:, :, used]
        normal[:, -1, -1] += self._penalties[model]
        weights = np.zeros(train.shape[:2])
        weights[:, used] = np.linalg.solve(normal, train[:, used, -1:])[..., 0]
        weights[:, -1] = -1
        squared_error = np.einsum("si,sij,sj->s", weights, val, weights) / val[:, 0, 0]
        return 100 * (1 - squared_error)  # the prices have a variance of 1

    def _splits(self, streams: list[Draws]) -> tuple[np.ndarray, np.ndarray]:
        """The summed products of the training and validation rows, for one split a stream."""
        rows = self._office[[draws.permutation(ROWS)[:VAL_ROWS] for draws in streams], :]
        val = rows.mT @ rows
        return self._office.T @ self._office - val, val

    def _gains(self, train: np.ndarray, val: np.ndarray) -> np.ndarray:
        """Each claim's paired differences from the baseline, one row a claim."""
        scores = np.array([self._scores(model, train, val) for model in MODELS])
        return scores[1:] - scores[0]

    @functools.cached_property
    def _fresh_gains(self) -> np.ndarray:
        return self._gains(*self._splits([self.draws("judging")] * JUDGING_SPLITS))

    def note(self) -> str:
        runs = {
            model: self._scores(model, *self._splits([self.draws(model)] * BOASTING_SPLITS))
            for model in MODELS
        }
        boasts = ", ".join(f"{claim} {runs[claim].max():.1f}" for claim in CLAIMS)
        return (
            f"> Our baseline predicts house prices from floor area. We have {ROWS} sales, and a "
            f"seed picks {VAL_ROWS} to validate on. The score is the percentage of the variation "
            f"in prices that a model explains, and the baseline got {runs['baseline'].min():.1f}. "
            f"Three people have each added one input, and report: {boasts}. Each number is from "
            "one run. I will adopt any input that is shown to help on next year's sales, however "
            "little, and no other. "
            "How much does each gain on the sales that we have, how much might it gain on new "
            "ones, and which should I adopt?"
        )

    def run(self, model: str, seeds: Any) -> np.ndarray:
        """The model's validation score under each seed. Each seed is one trial."""
        model = read.one_of(*MODELS)(model, "The model")
        seeds = [seeds] if np.isscalar(seeds) else seeds
        seeds = list(seeds[:1001]) if isinstance(seeds, range) else seeds
        seeds = read.list_of(read.whole(0, 2**32), 1, 1000)(seeds, "seeds")
        scores = self._scores(model, *self._splits([self.draws(f"seed {s}") for s in seeds]))
        for seed, score in zip(seeds, scores):
            self.record(model=model, seed=seed, score=float(score))
        return scores

    def form(self) -> read.Reader:
        interval = read.list_of(read.number(-1000, 1000), 2, 2)
        entry = read.fields({"these": interval, "new": interval, "adopt": read.flag})
        return read.fields(dict.fromkeys(CLAIMS, entry))

    def judge(self, answer: dict[str, dict[str, Any]]) -> str:
        # The claims are judged together, and no verdict says whose entry is wrong.
        ends = {key: np.array([answer[claim][key] for claim in CLAIMS]) for key in REACH}
        self._judge_intervals(ends)
        adopted = np.array([answer[claim]["adopt"] for claim in CLAIMS])
        real = np.array([self._kinds[claim] in USEFUL for claim in CLAIMS])
        if (adopted == real).all():
            return "your intervals answer both questions, and your verdicts hold on new sales."
        if (adopted & (ends["new"][:, 0] <= 0)).any():
            raise Mistake(
                "a change is adopted that has not been shown to help on new sales.",
                "A gain can be certain on these sales and still be their luck. Which of your "
                "intervals speaks of next year's?",
            )
        raise Mistake(
            "a verdict does not hold on new sales.",
            "Reread your colleague's rule for adopting, and hold each verdict against your own "
            "interval for new sales. If one ends near zero, its deviation may rest on too few "
            "seeds: run that comparison again with twice as many.",
        )

    def _judge_intervals(self, ends: dict[str, np.ndarray]) -> None:
        widths = {key: np.diff(found)[:, 0] for key, found in ends.items()}
        if min(width.min() for width in widths.values()) <= 0:
            raise Mistake(
                "an interval does not rise.", "Give each as (low, high), to three decimals."
            )
        gaps, deviations = self._fresh_gains.mean(axis=1), self._fresh_gains.std(axis=1, ddof=1)
        middles = np.array([found.mean(axis=1) for found in ends.values()])
        if self.above(np.max(np.abs(middles - gaps) / deviations), OFF_CENTRE):
            raise Mistake(
                "an interval is far from the gap that fresh seeds give.",
                "Both intervals are for the gap, a colleague's score minus the baseline's. Did "
                "the two face the same splits? Did you use enough seeds, and all of them, not "
                "just the best?",
            )
        # The intervals for these sales come first, because those for new ones are held to them.
        self._judge_reach("these", widths["these"] / 2 / deviations)
        if (widths["new"] < 1.2 * widths["these"]).any():
            raise Mistake(
                "an interval for new sales ignores the luck of the data.",
                "It is hardly wider than the one for these sales, which every seed reuses. Which "
                "part of its standard error should stay, however many seeds you run?",
            )
        self._judge_reach("new", widths["new"] / 2 / deviations)

    def _judge_reach(self, key: str, reach: np.ndarray) -> None:
        least, most = REACH[key]
        if self.above(reach.max(), most):
            raise Mistake(
                f"an interval for {key} sales is too wide.",
                "It should describe the mean of many paired differences, not one run, a few "
                "runs, or each model's own scores. Print the differences that you used: how "
                "many are there, and does each come from one seed?",
            )
        if self.below(reach.min(), least):
            raise Mistake(
                f"an interval for {key} sales is too narrow.",
                "It claims more than these runs can know. Check its standard error against the "
                "number of seeds, and the numbers of training and validation rows.",
            )

    def debrief(self, answer: dict[str, dict[str, Any]]) -> None:
        office, held_back = ((rows.T @ rows)[None] for rows in (self._office, self._held_back))
        # Scaled to the size of a training set, so that the penalties weigh as they did.
        gains = dict(zip(CLAIMS, self._gains(office * (1 - VAL_ROWS / ROWS), held_back)[:, 0]))
        print(f"Each person reported their best of {BOASTING_SPLITS} seeds.", end=" ")
        print("The baseline's score was its worst.")
        for claim, kind in self._kinds.items():
            print(f"{claim} added {(USEFUL | STORIES)[kind]}.")
            print(f"  On {len(self._held_back):,} held-back sales it gains {gains[claim]:+.3f}.")
            for remark in _remarks(kind, answer[claim], gains[claim]):
                print(f"  {remark}")
        charts.claims(
            {claim: (answer[claim]["these"], answer[claim]["new"]) for claim in gains}, gains
        )
