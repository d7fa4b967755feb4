"""Figures for lesson 5."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import ConnectionPatch, Patch, Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.polynomial.legendre import legval
from numpy.typing import ArrayLike

from tunelab.plots.charts import bars, dots
from tunelab.plots.display import figure
from tunelab.plots.style import BLUE, GREY, ORANGE, RED, SKY

Rows = tuple[np.ndarray, np.ndarray]

ROLES: dict[str, dict[str, Any]] = {
    "train": {"facecolor": SKY, "edgecolor": "white"},
    "validate": {"facecolor": ORANGE, "edgecolor": "black", "hatch": "///"},
    "test": {"facecolor": "black", "edgecolor": "white"},
}


def rival_curves(curves: Mapping[str, np.ndarray], seen: Rows, unseen: Rows) -> None:
    """Each polynomial over the houses, with the lesson's scaling of year and price undone."""

    def in_units(x: np.ndarray, y: np.ndarray) -> Rows:
        return 1965 + 45 * x, np.exp(y / 100) / 1000

    alt = "Two curves through 40 houses. Ada's wiggles to follow them; Ben's bends once."
    line = np.linspace(-1, 1, 200)
    with figure("The closer fit makes the worse predictions", alt, 2, sharey=True) as axes:
        for ax, (name, w) in zip(axes, curves.items()):
            ax.plot(*in_units(*unseen), ".", color="0.85", markersize=3)
            ax.plot(*in_units(*seen), "o", color="black", markersize=4)
            ax.plot(*in_units(line, legval(line, w)))
            ax.set(title=f"{name}: degree {len(w) - 1}", xlabel="year built", ylim=(0, 500))
        axes[0].set_ylabel("price, thousands of dollars")


def capacity(degrees: Sequence[int], errors: np.ndarray) -> None:
    """`errors` is indexed by project, degree, and training, validation, test or true."""
    alt = "As the degree grows, training error keeps falling while the other two turn upwards."
    lines = [("training", 0, ":s", -0.12), ("validation", 1, "--^", 0), ("true", 3, "-o", 0.12)]
    with figure("Training error always votes for more capacity", alt) as ax:
        for name, column, style, shift in lines:
            low, median, high = np.quantile(errors[:, :, column], [0.25, 0.5, 0.75], axis=0)
            spread = [median - low, high - median]
            ax.errorbar(np.add(degrees, shift), median, spread, fmt=style, elinewidth=1, label=name)
        ax.set(xlabel="degree (a bar spans the middle half of the projects)", xticks=degrees)
        ax.set(ylabel="median error", ylim=(18, 55))
        ax.legend(loc="upper left")


def leads(measured: np.ndarray, size: int) -> None:
    title = (
        f"On {size} images, the better model ties or loses {np.mean(measured <= 0):.0%} of the time"
    )
    with figure(title, "A histogram of A's lead, with a line at its mean.", height=3.2) as ax:
        values, counts = np.unique(100 * measured, return_counts=True)
        for shown, name, colour in (values > 0, "A wins", BLUE), (values <= 0, "A does not", RED):
            if shown.any():
                ax.bar(values[shown], counts[shown], 80 / size, color=colour, label=name)
        ax.axvline(100 * measured.mean(), color="black", linestyle="--", label="mean lead")
        ax.set(xlabel="A's measured lead, points of accuracy", ylabel="test sets", xlim=(-10, 14))


def turns(n: int, folds: Sequence[Any]) -> None:
    alt = f"Five lines of {n} squares. Each column has exactly one hatched square."
    with figure("Every row validates once, and trains four times", alt, height=3.2) as ax:
        rounds(ax, n, folds)


def steadiness(estimates: Mapping[str, ArrayLike]) -> None:
    alt = "Two rows of dots with the same centre. The five-fold row is about half as wide."
    with figure("Five folds roughly halve the noise in the estimate", alt, height=2.8) as ax:
        dots(ax, estimates, size=14)
        ax.set_xlabel("estimated error of degree 2\n(one dot a sample of 40 houses; bar: the mean)")


def two_loops() -> None:
    alt = "Left: five rounds, each with one test fold. Right: one round's other rows, split again."
    with figure("The rows that judge a search take no part in it", alt, 2, 3.6) as axes:
        nested(*axes)
        axes[1].yaxis.tick_right()  # between the panels, these would seem to name the rounds
        axes[1].figure.get_layout_engine().set(wspace=0.12)


def nesting(estimates: Mapping[str, ArrayLike]) -> None:
    alt = "Three rows of dots. The winner's own scores lie to the right; the other means are close."
    with figure("Nesting removes the flattery, but not the noise", alt, height=3.2) as ax:
        dots(ax, estimates)
        ax.set_xlabel("accuracy (one dot a sample of 40 tumours; bar: the mean)")


def screening(before: ArrayLike, inside: ArrayLike) -> None:
    alt = (
        "Screened first, the errors lie near zero. Screened inside the folds, they lie near a half."
    )
    with figure("A leak turns pure noise into a diagnosis", alt, height=2.8) as ax:
        dots(ax, {"screened first": before, "screened inside\neach fold": inside})
        ax.axvline(0.5, color=GREY, linestyle="--", label="true error")
        ax.set_xlabel("cross-validated error (one dot a study)")


def false_alarms(rates: Mapping[str, Mapping[str, float]], repeats: int) -> None:
    title = "The usual t-test finds differences that are not there"
    alt = (
        "Bars of false alarms. The usual test's are many times 5%; the corrected test's are short."
    )
    with figure(title, alt, 2, 2.8, sharey=True) as axes:
        for ax, (name, rate) in zip(axes, rates.items()):
            errors = [2 * np.sqrt(p * (1 - p) / repeats) for p in rate.values()]
            bars(ax, rate, "  {:.0%}", xerr=errors)
            ax.axvline(0.05, color="black", linestyle="--", label="the promised 5%")
            ax.set(title=f"nearest {name}", xlabel="false alarms (± 2 standard errors)")
            ax.set_xlim(0, 0.6)
            ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def audit(reports: Mapping[str, Sequence[float]]) -> None:
    """Each report's accuracy, then its shuffled, estimated and true balanced accuracy."""
    alt = "Four marks for each report. Where there is a leak, the honest two lie far to the left."
    marks: dict[str, dict[str, Any]] = {
        "reported accuracy": dict(marker="X", color=RED, zorder=3),
        "balanced, shuffled": dict(marker="s", color=ORANGE, ms=15),
        "your estimate": dict(marker="o", color=BLUE),
        "balanced, on the job": dict(marker="|", color="black", ms=22, mew=2),
    }
    with figure("A split is honest when it is as hard as the job", alt, height=3.8) as ax:
        for scores, (name, style) in zip(zip(*reports.values()), marks.items()):
            ax.plot(scores, list(reports), ls="", label=name, **{"ms": 10} | style)
        ax.axvline(0.5, color=GREY, ls=":", label="balanced, never flagging")
        ax.set(xlabel="score", xlim=(0.4, 1), ylim=(len(reports) - 0.5, -0.5))
        ax.legend(
            loc="lower center",
            bbox_to_anchor=(0.45, 1),
            ncols=3,
            columnspacing=0.6,
            markerscale=0.65,
        )


def rounds(ax: Axes, n: int, folds: Sequence[Any]) -> None:
    """One line of `n` rows for each fold, with that fold's rows marked as held out."""
    for line, fold in enumerate(folds):
        _line(ax, line, "train", np.setdiff1d(range(n), fold) - 0.5)
        _line(ax, line, "validate", np.asarray(fold) - 0.5)
    names = [f"fold {line + 1}: {len(fold)} rows" for line, fold in enumerate(folds)]
    _finish(ax, names, ["train", "validate"])
    ax.set(xlabel="row number", xticks=range(0, n, 2))


def nested(outer: Axes, inner: Axes) -> None:
    """Five outer rounds, and beside them what happens within the last."""
    for line in range(5):
        _line(outer, line, "train", np.delete(np.arange(5), line))
        _line(outer, line, "test", [line])
    _finish(outer, [f"round {line + 1}" for line in range(5)], ["train", "test"])
    outer.set(title="Outer loop: judge the search", xticks=[])

    width = 4 / 3
    for line in range(3):
        _line(inner, line, "train", np.delete(np.arange(3), line) * width, width)
        _line(inner, line, "validate", [line * width], width)
    _line(inner, 3, "train", [0], 4)
    _line(inner, 4, "test", [4])
    inner.text(4.5, 1.5, "locked\naway", ha="center", va="center", color=GREY)
    steps = ["try every setting"] * 3 + ["refit the winner", "score it once"]
    _finish(inner, steps, list(ROLES))
    inner.set(title="Inside round 5: run the search", xticks=[])
    # A frame and two rays show that the whole panel enlarges the last round.
    inner.add_patch(Rectangle((-0.1, -0.55), 5.2, 5.1, fill=False, color=GREY, clip_on=False))
    for start, end in ((3.62, -0.55), (4.38, 4.55)):
        ray = ConnectionPatch((5, start), (-0.1, end), outer.transData, inner.transData, color=GREY)
        inner.figure.add_artist(ray)
    for ax in (outer, inner):
        ax.spines[:].set_visible(False)


def _line(ax: Axes, line: int, role: str, starts: Any, width: float = 1) -> None:
    ax.broken_barh([(start, width) for start in starts], (line - 0.38, 0.76), **ROLES[role])


def _finish(ax: Axes, names: list[str], roles: list[str]) -> None:
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -1.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.margins(x=0.01)
    keys = [Patch(label=role, **ROLES[role]) for role in roles]
    ax.legend(handles=keys, loc="upper center", ncols=3, columnspacing=1, borderaxespad=0)
