"""The figures of lesson 9."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from tunelab.plots.charts import band, dots
from tunelab.plots.display import figure
from tunelab.plots.style import GREY, RED


def _margin(values: np.ndarray) -> float:
    """Two standard errors of the mean."""
    return 2 * values.std(ddof=1) / len(values) ** 0.5


def records(chances: Mapping[str, np.ndarray]) -> None:
    """For each table, a row a search: the chance from a neighbour, and from a fresh draw."""
    alt = "Two panels of dots, a row per table. Neighbours average several times what draws do."
    title = "A neighbour of your best is a better bet than a fresh draw"
    with figure(title, alt, 2, sharex=True, sharey=True) as axes:
        for which, name in enumerate(["a neighbour of the best", "a fresh random setting"]):
            dots(axes[which], {table: rows[:, which] for table, rows in chances.items()}, size=12)
            key = "one dot a search; the bar is the mean"
            axes[which].set(title=name, xlabel=f"chance that trial 17 sets a record\n({key})")


def wins(chances: np.ndarray, budget: int) -> None:
    alt = "A histogram of winning chances. At a budget of 32 it piles up near 1, with a tail to 0."
    with figure("Even a good tuner loses some of its searches", alt) as ax:
        yours = f"yours: win rate {chances.mean():.2f}"
        ax.hist(chances, np.linspace(0, 1, 11), rwidth=0.9, label=yours)
        ax.axhline(len(chances) / 10, color=GREY, ls="--", label="random search: win rate 0.5")
        ax.set_xlabel(f"chance of beating random search, {budget} trials each")
        ax.set_ylabel(f"searches, of {len(chances)}")
        ax.legend(loc="upper left")


def cramped(counts: Sequence[int], at_edge: np.ndarray, gaps: np.ndarray) -> None:
    """`at_edge` and `gaps` have a row a search, and a column for each count of rates."""
    alt = "Two falling curves. As the range widens, both the warnings and the score lost drop."
    with figure("A best setting at the edge warns of a cramped space", alt, 2) as (left, right):
        left.plot(counts, at_edge.mean(axis=0), "o-")
        left.set_ylabel(f"share of {len(gaps)} searches whose\nbest rate is the lowest one")
        left.set_ylim(0, 1.05)
        band(right, counts, gaps, share=0.5, marker="s", color=RED)
        right.set_ylabel(
            "gap to the table's best score,\nin percentage points\n(median, middle half)"
        )
        right.set_ylim(0, None)
        for ax in (left, right):
            ax.set(
                xticks=counts, xlabel="learning rates on offer\n(the highest of the table's ten)"
            )


def drops(points: Mapping[str, ArrayLike]) -> None:
    alt = "A row of dots per table. Most lie to the right of zero, and so does every row's mean."
    with figure("The best score in a log seldom comes back", alt) as ax:
        dots(ax, points, size=14)
        ax.axvline(0, color=GREY, linestyle="--", linewidth=1)
        every = np.ravel(list(points.values()))
        beyond = np.sum((every < -3) | (every > 10))
        key = f"one dot a search, with {beyond} not shown; the bar is the mean"
        ax.set(
            xlabel=f"logged score minus the reader's, in percentage points\n({key})", xlim=(-3, 10)
        )


def stages(search: ArrayLike, final: ArrayLike, test: ArrayLike, low: float, high: float) -> None:
    """Every run of a whole job, and the interval that is reported."""
    rows = {"search: validation": search, "final: validation": final, "report: test": test}
    alt = "Three rows of dots: the search is spread out, the final and the test runs are bunched."
    title = "Many runs choose the setting; only the last row is the result"
    with figure(title, alt, height=3.2) as ax:
        dots(ax, rows, size=40)
        ax.axvspan(low, high, 0, 1 / 3, color=GREY, alpha=0.25, linewidth=0)
        ax.set_xlabel("accuracy (one dot a run; a bar is a mean; grey is the interval)")


def contest(entrants: Mapping[str, np.ndarray]) -> None:
    """Two tuners' win rates, from each search's chance of winning."""
    alt = "Two win rates with error bars, close together, and both above random search's 0.5."
    with figure("A short tuner can keep up with a library", alt, height=3) as ax:
        for found, row, marker in zip(entrants.values(), [1, 0], "os"):
            ax.errorbar(found.mean(), row, xerr=_margin(found), fmt=marker, capsize=5, ms=9)
        ax.axvline(0.5, color=GREY, linestyle="--", label="random search")
        ax.axvline(0.6, color=GREY, linestyle=":", label="the bar for beating it")
        ax.set_yticks([1, 0], [f"{name}\n{len(runs)} searches" for name, runs in entrants.items()])
        ax.set_xlabel("win rate against random search ± 2 standard errors")
        ax.set(xlim=(0, 1), ylim=(-0.6, 1.6))
        ax.legend(loc="upper left")
