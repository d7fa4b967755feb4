"""Lesson 6's case: four ridge models that miss their targets, and what each one needs."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tunelab import data
from tunelab.cases import Case, Draws, read
from tunelab.checks import Mistake
from tunelab.plots import l2_lambda as charts

MODELS = ("A", "B", "C", "D")
EVIDENCE = {
    "nothing": "Only λ was wrong: the foot of its U already lay under the target.",
    "rows": "Short of data: the target lay in the gap between the curves, which rows close.",
    "features": "Too rigid: at its best λ, even the training loss was over the target.",
}
RESPONSES = {
    "sale_price": "price",
    "garage_area": "garage size",
    "garage_cars": "cars in the garage",
    "totrms_abvgrd": "number of rooms",
    "year_built": "year built",
}
ROWS, MORE_ROWS, SCORED_ROWS, SURVEYED, PRODUCTS = 80, 800, 1000, 8, 30
VALIDATION = slice(MORE_ROWS, MORE_ROWS + SCORED_ROWS)
HELD_BACK = slice(VALIDATION.stop, VALIDATION.stop + SCORED_ROWS)
SIZES, SUBSETS = (10, 20, 40, ROWS), 20
LAMS = np.logspace(-3, 2, 21)  # for features in standard units
NEAR_FOOT = 1.1  # times the lowest loss of any lambda
read_lam = read.number(1e-9, 1e9)


@functools.cache
def _measurements() -> tuple[list[str], np.ndarray, np.ndarray]:
    """Names, z-scores and correlations. Tails are clipped, so that no one mansion decides."""

    def standard(x: np.ndarray) -> np.ndarray:
        return (x - x.mean(axis=0)) / x.std(axis=0)

    columns = {name: column for name, column in data.ames().items() if column.dtype == float}
    z = standard(standard(np.column_stack(list(columns.values()))).clip(-2.5, 2.5))
    return list(columns), z, np.corrcoef(z.T)


def _design(order: np.ndarray, seen: np.ndarray, products: np.ndarray) -> np.ndarray:
    """A model's features, one row a house: the `seen` measurements, and products of pairs."""
    z = _measurements()[1].T.take(order, axis=1)
    return np.vstack([z[seen], z[products[0]] * z[products[1]]]).T


def _losses(x: np.ndarray, y: np.ndarray, train: Any, lams: Any) -> np.ndarray:
    """Training, validation and held-back loss (rows) of a ridge fit at each lambda (columns)."""
    centre, mean = x[train].mean(axis=0), y[train].mean()
    centred = x[train] - centre
    spectrum, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    pull = axes.T @ (y[train] @ centred) / len(centred)
    w = axes @ (pull[:, None] / np.add.outer(spectrum, lams))
    parts = (train, VALIDATION, HELD_BACK)
    return np.array([((x[p] @ w + (mean - centre @ w) - y[p, None]) ** 2).mean(0) for p in parts])


@functools.lru_cache(len(MODELS))
def _data(model: "Model") -> tuple[np.ndarray, np.ndarray]:
    """Features and response. They fill over a megabyte, so only the latest case's are kept."""
    names, z, _ = _measurements()
    return _design(*model.recipe), z[model.recipe[0], names.index(model.response)]


@dataclass(frozen=True, eq=False)
class Model:
    """One of the colleague's models, and what each purchase would bring."""

    needs: str
    response: str
    recipe: tuple[np.ndarray, np.ndarray, np.ndarray]  # the arguments of `_design`
    unit: float  # what the script's units multiply a good lambda by
    best_lam: float
    target: float
    tuned: dict[str, float]  # the lowest held-back loss after each purchase

    @classmethod
    def draw(cls, needs: str, response: str, draws: Draws) -> "Model | None":
        """None unless one remedy clearly works, on the validation and held-back rows alike."""
        names, z, correlations = _measurements()
        order, column = draws.permutation(len(z)).astype(np.int16), names.index(response)
        ranked = np.argsort(-np.abs(correlations[column]), kind="stable")[1:]
        unseen = ranked[:SURVEYED] if needs == "features" else ranked[-SURVEYED:]
        seen = np.setdiff1d(ranked, unseen)
        recipe = order, seen, draws.choice(seen, (2, PRODUCTS))
        x, y = _design(*recipe), z[order, column]

        now = _losses(x, y, slice(ROWS), LAMS)
        foot = now[1].argmin()
        # Half powers of ten must find the foot.
        near = now[2] < 0.98 * NEAR_FOOT * now[2].min()
        if LAMS[foot] < 0.02 or not near[foot - 1 : foot + 2].all():
            return None
        if now[1, foot] > 0.85:  # hardly better than guessing, so there is no U to find
            return None
        surveyed = np.hstack([x, z[:, unseen][order]])
        lowest = {
            "nothing": now[1:].min(axis=1),
            "rows": _losses(x, y, slice(MORE_ROWS), LAMS)[1:].min(axis=1),
            "features": _losses(surveyed, y, slice(ROWS), LAMS)[1:].min(axis=1),
        }
        # Any lambda near the foot must do when nothing is bought. A purchase is tuned for us.
        target = round(float(lowest[needs].max()) * (1.2 if needs == "nothing" else 1.08), 2)
        rivals = [loss.min() for remedy, loss in lowest.items() if remedy != needs]
        training = now[0, foot] / target
        shows = {"nothing": True, "rows": training < 0.7, "features": training > 1.2}[needs]
        if not shows or (needs != "nothing" and min(rivals) < 1.06 * target):
            return None
        # The colleague's lambda of 1 is one to four powers of ten from the foot, on either side.
        unit = draws.log_uniform(10, 10_000) ** draws.pick([-1, 1]) / LAMS[foot]
        if _losses(x, y, slice(ROWS), [1 / unit])[1:].min() <= target:
            return None
        tuned = {remedy: float(loss[1]) for remedy, loss in lowest.items()}
        return cls(needs, response, recipe, unit, LAMS[foot] * unit, target, tuned)

    def losses(self, lam: float, train: Any = slice(ROWS)) -> np.ndarray:
        return _losses(*_data(self), train, [lam / self.unit])[:, 0]

    def learning_curve(self, lam: float) -> np.ndarray:
        """Training and validation loss (rows) at each size, averaged over subsets of the rows."""
        draws = Draws.of("subsets")
        orders = [draws.permutation(ROWS) for _ in range(SUBSETS)]
        fewer = [np.mean([self.losses(lam, rows[:n]) for rows in orders], 0) for n in SIZES[:-1]]
        return np.transpose([*fewer, self.losses(lam)])[:2]


class Losses(NamedTuple):
    """A trial's result, which a notebook shows with its labels."""

    train: float
    val: float

    def __repr__(self) -> str:
        return f"(training {self.train:.3f}, validation {self.val:.3f})"


class MissedTargets(Case):
    """`targets` holds each model's target, and `run` and `learning_curve` make trials."""

    lesson = "06-l2-lambda"
    par = 50

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("models")
        models: dict[str, Model] = {}
        # Sorting puts "features" first, while the responses that suit it are still free.
        for needs in sorted([*EVIDENCE, draws.pick(EVIDENCE)]):
            free = [response for response in RESPONSES if response not in models]
            while not (model := Model.draw(needs, draws.pick(free), draws)):
                pass
            models[model.response] = model
        self._models = dict(zip(MODELS, draws.shuffled(models.values())))
        self.targets = {name: model.target for name, model in self._models.items()}

    def note(self) -> str:
        rows = "\n".join(
            f"> | {name} | {RESPONSES[m.response]} | {m.target:g} |"
            for name, m in self._models.items()
        )
        return (
            f"> Four of my ridge models miss their targets at λ = 1. Each learns from {ROWS} "
            "houses, and the client scores it on many others; guessing the mean has a loss of "
            "about 1. They use different features in different units, so one model's λ says "
            f"nothing about another's. For each, I can buy **rows** ({MORE_ROWS} houses in all) or "
            f"**features** (a survey of {SURVEYED} more measurements), and I would then tune it "
            "again. Both are dear, and neither can be tried first. What is the best λ for each as "
            "it stands, and what, if anything, must I buy?\n>\n"
            f"> | model | predicts | target loss |\n> |---|---|---|\n{rows}"
        )

    def split(self, model: str) -> data.Split:
        """A model's rows, for your own functions. Fits that you make yourself are not logged."""
        m = self._models[_read_model(model)]
        x, y = _data(m)
        x = x * np.sqrt(m.unit)
        return data.Split(*(a[rows].copy() for rows in (slice(ROWS), VALIDATION) for a in (x, y)))

    def run(self, model: str, lam: float) -> Losses:
        """One trial: the training loss and the validation loss, both without the penalty."""
        name, lam = _read_model(model), read_lam(lam, "lam")
        train, val, _ = self._models[name].losses(lam).tolist()
        self.record(model=name, lam=lam, train=train, val=val)
        return Losses(train, val)

    def learning_curve(self, model: str, lam: float) -> None:
        """Draw and log both losses after training on 10, 20, 40 and 80 rows: four trials."""
        name, lam = _read_model(model), read_lam(lam, "lam")
        curve = self._models[name].learning_curve(lam)
        self.record(len(SIZES), model=name, lam=lam, train=curve[0].tolist(), val=curve[1].tolist())
        charts.learning_curve(f"Model {name} at λ = {lam:.4g}", SIZES, curve, self.targets[name])
        train, val = curve[:, -1]
        print(f"On {ROWS} rows: training {train:.2f}, validation {val:.2f}. {self.tally}")

    def form(self) -> read.Reader:
        remedy = read.fields({"lam": read_lam, "buy": read.one_of(*EVIDENCE)})
        return read.fields(dict.fromkeys(MODELS, remedy))

    def judge(self, answer: dict[str, dict[str, Any]]) -> str:
        # Any one part could be guessed, so no verdict says which model it means.
        plans = [(m, answer[name]["lam"], answer[name]["buy"]) for name, m in self._models.items()]
        training, _, held_back = np.transpose([m.losses(lam) for m, lam, _ in plans])
        feet = [NEAR_FOOT * m.tuned["nothing"] for m, *_ in plans]
        if any(off := list(map(self.above, held_back, feet))):
            if all(off) and (training < held_back / 2).all():
                raise Mistake(
                    "every model overfits at its λ.",
                    "The training losses are far below the validation losses. Run each pick again "
                    "beside a larger λ: which of the two losses should choose between them?",
                )
            raise Mistake(
                "at least one λ is not at the foot of its U.",
                "The purchases are judged only after that. For each model, is the validation loss "
                "higher at both a third of your λ and three times it? If it is level, you may be "
                "on a flat stretch: look several powers of ten further each way.",
            )
        # The case is drawn so that these comparisons are never close.
        short = [m.tuned[buy] > m.target for m, _, buy in plans]
        if any(buy != "nothing" and m.tuned["nothing"] <= m.target for m, _, buy in plans):
            raise Mistake(
                "money is spent on a model that needs none.",
                "Run each model at your λ, and compare its validation loss with its target.",
            )
        if any(is_short and buy == "nothing" for is_short, (*_, buy) in zip(short, plans)):
            raise Mistake(
                "a model is left short of its target.",
                "No λ gets it there. Run each model at your λ, and see which validation losses "
                "are still over their targets.",
            )
        if any(short):
            raise Mistake(
                "at least one purchase does not bring its model to the target.",
                "Your λ values are good. Draw the learning curve of each model that still misses, "
                "and hold the target against both losses: could the curves meet below it?",
            )
        return "all four reach their targets on houses that you never saw, with no money wasted."

    def debrief(self, answer: dict[str, dict[str, Any]]) -> None:
        panels = {}
        for name, m in self._models.items():
            print(f"{name}: {EVIDENCE[m.needs]}")
            bought = {MORE_ROWS: m.tuned["rows"], ROWS: m.tuned["features"]}
            panels[f"{name}: buy {m.needs}"] = (m.learning_curve(m.best_lam), m.target, bought)
        charts.purchases(SIZES, panels)


def _read_model(model: Any) -> str:
    return read.one_of(*MODELS)(model, "The model")
