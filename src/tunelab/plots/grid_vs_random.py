"""Lesson 2's pictures of where a search looks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tunelab.plots.charts import band, dots, log_ticks
from tunelab.plots.knob_priority import LINE_STYLES
from tunelab.plots.style import BLUE, GREEN, GREY, ORANGE, RED


def layout(
    ax: Axes, settings: Sequence[Mapping[str, Any]], hill: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Trials in the unit square of knobs a and b, under the hill that scores each value of a."""
    a, b = np.array([(setting["a"], setting["b"]) for setting in settings]).T
    fine, foot, rise = np.linspace(0, 1, 401), 1.15, 0.7
    tops = foot + rise * hill(a)
    ax.fill_between(fine, foot, foot + rise * hill(fine), color=ORANGE, alpha=0.35, linewidth=0)
    ax.vlines(a, b, tops, color=GREY, linewidth=0.7, linestyle=":")
    ax.scatter(a, b, 45, color=BLUE, zorder=3)
    ax.scatter(a, tops, 18, color="black", zorder=3)
    ax.scatter(a[tops.argmax()], tops.max(), 220, color=RED, marker="*", zorder=4)
    ax.set(xlabel="a (matters)", xticks=[0, 0.5, 1], xlim=(-0.06, 1.06), ylim=(-0.08, 1.95))
    ax.set_yticks([0.5, foot + rise / 2], ["b (idle)", "score"], rotation=90, va="center")
    ax.tick_params(axis="y", length=0)


def places(ax: Axes, axis: str = "y", best: float = 0.7) -> None:
    """Make an axis run from the last place of 30,000 up to place `best`, on a log scale."""
    ticks = [1, 10, 100, 1000, 10_000]
    ax.set(**{f"{axis}scale": "log"})
    line = ax.xaxis if axis == "x" else ax.yaxis
    line.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
    line.set_ticks([], minor=True)
    ax.set(**{f"{axis}lim": (40_000, best)})


def belief(ax: Axes, x: np.ndarray, mean: np.ndarray, std: np.ndarray) -> None:
    """A surrogate's prediction at each of `x`, in a band of its doubt."""
    ax.plot(x, mean, label="surrogate, ± 2 std")
    ax.fill_between(x, mean - 2 * std, mean + 2 * std, alpha=0.2)


def trials(
    ax: Axes, rates: Sequence[float], scores: np.ndarray, tried: list[int], ylabel: str
) -> None:
    """The score of each learning rate: a dot at the positions `tried`, and a cross elsewhere."""
    ax.plot(rates, scores, "x", color=GREY, label="not tried")
    ax.plot(np.take(rates, tried), scores[tried], "o", color="black", ms=8, label="tried")
    ax.set(xscale="log", xlabel="learning_rate", ylabel=ylabel)


def next_trial(ax: Axes, rates: np.ndarray, gain: np.ndarray) -> None:
    """The expected improvement of each learning rate, with a star on the highest."""
    peak = rates[np.argmax(gain)], max(gain)
    ax.plot(rates, gain, color=GREEN)
    ax.plot(*peak, "*", color=RED, ms=16)
    ax.annotate("    next trial", peak, va="center")
    ax.set(xlabel="learning_rate", ylabel="expected improvement")


def finishes(ax: Axes, groups: Mapping[str, np.ndarray]) -> None:
    """One row of results a name, with their number, and a bar at the median since they skew."""
    named = {f"{name}\n{len(group)} searches": group for name, group in groups.items()}
    dots(ax, named, size=16, centre=np.median)


def knockout(ax: Axes, losses: np.ndarray, spent: Mapping[int, int], winner: int) -> None:
    """Each entrant's row of `losses`, up to the number of epochs that it was given."""
    for row, epochs in spent.items():
        x, y = np.arange(1, epochs + 1), losses[row, :epochs]
        if row == winner:
            ax.plot(x, y, color=RED, linewidth=2.5, zorder=3, label="the winner")
        else:
            ax.plot(x, y, "-x", color=GREY, linewidth=1, markevery=[-1])
    ax.plot([], [], "x", color=GREY, label="dropped (many overlap)")
    ax.set(xscale="log", yscale="log", xlabel="epochs, in one tournament")
    for axis, ticks in ((ax.xaxis, sorted(set(spent.values()))), (ax.yaxis, [0.1, 0.3, 1, 3])):
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
        axis.set_ticks([], minor=True)
    for epochs in set(spent.values()):
        left = sum(given >= epochs for given in spent.values())
        ax.text(epochs, 0.075, f"{left} left", ha="center", fontsize="small")
    ax.margins(x=0.1)
    ax.set_ylabel("validation loss (cut off at 4)")
    ax.set_ylim(0.07, 4)  # a run on its way to diverging would flatten all the others


def leads(ax: Axes, points: Mapping[str, np.ndarray], title: str) -> None:
    """Ben's lead over one rival in each search, by table, under how often he is ahead."""
    dots(ax, points, size=10)
    ax.axvline(0, color=GREY, linestyle="--")
    ahead = np.mean(np.array(list(points.values())) > 0)
    ax.set_title(f"against {title}: Ben wins {ahead:.0%}")
    ax.set_xlabel("Ben's lead, in percentage points\n(a dot a search; bar: mean)")


def layouts(
    axes: Sequence[Axes],
    searches: Mapping[str, Sequence[Mapping[str, Any]]],
    hill: Callable[[np.ndarray], np.ndarray],
) -> None:
    """One `layout` a search, under the number of values of knob a that it saw."""
    for ax, (name, settings) in zip(axes, searches.items()):
        layout(ax, settings, hill)
        ax.set_title(f"{name}\n{len({setting['a'] for setting in settings})} values of a")


def race(ax: Axes, runners: Mapping[str, np.ndarray], learning_from: int) -> None:
    """Each method's place after each trial, from one row a search."""
    for (name, rows), style in zip(runners.items(), LINE_STYLES):
        band(ax, range(1, rows.shape[1] + 1), rows, share=0.5, label=name, linestyle=style)
    ax.axvline(learning_from, color=GREY, linestyle=":", label="zooming begins")
    places(ax, best=20)
    ax.set(xlabel="trials spent", ylabel="place reached\n(log scale; better is up)")


def final_places(ax: Axes, runners: Mapping[str, np.ndarray]) -> None:
    """Where each search of a `race` ended."""
    finishes(ax, {name: rows[:, -1] for name, rows in runners.items()})
    places(ax, "x")
    ax.set_xlabel(
        "place after the last trial (log scale; better is right)\n(a dot a search; bar: median)"
    )


def final_losses(ax: Axes, losses: Mapping[str, np.ndarray]) -> None:
    """The loss at which each search ended."""
    finishes(ax, losses)
    log_ticks(ax, [0.1, 0.3, 1])
    ax.invert_xaxis()
    ax.set_xlabel("final loss (better is right)\n(a dot a search; bar: median)")


def shortfalls(ax: Axes, percents: Mapping[str, np.ndarray], promised: float) -> None:
    """How far each search ended below its table's best score."""
    dots(ax, percents, size=14)
    ax.axvline(promised, color=GREY, linestyle="--", label="what the report promised")
    ax.set_xlabel("shortfall from the best score, in % of it\n(a dot a search; bar: mean)")


def slices(
    axes: Sequence[Axes],
    space: Mapping[str, Sequence[float]],
    scores: Mapping[str, Sequence[float]],
    chosen: Mapping[str, float],
    goal: float,
) -> None:
    """The score along each knob's list, with the other knobs as `chosen`."""
    for ax, (knob, values) in zip(axes, space.items()):
        ax.plot(values, scores[knob])
        if diverged := [v for v, score in zip(values, scores[knob]) if np.isnan(score)]:
            ax.axvspan(diverged[0], diverged[-1], color=GREY, alpha=0.2, linewidth=0)
            ax.text(diverged[-1], goal - 0.1, "diverges", rotation=90, ha="right", va="center")
        ax.axhline(goal, color=GREY, linestyle="--", linewidth=1)
        ax.axvline(chosen[knob], color=RED, linewidth=1)
        log_ticks(ax, [values[0], values[-1]])
        ax.tick_params(axis="x", labelrotation=90)
        ax.set(xlim=(values[0] / 1.5, values[-1] * 1.5), ylim=(goal - 0.2, goal + 0.04))
        ax.set_xlabel(f"{knob}\n(log scale)")
    axes[0].figure.align_xlabels()
    axes[0].set_ylabel("score (dashed: the goal;\nupright: your setting)")


def history(ax: Axes, record: np.ndarray, log: Sequence[tuple[Any, float]], earlier: int) -> None:
    """Every trial's score under the best so far, with a line after the `earlier` ones."""
    trials = np.arange(1, len(log) + 1)
    ax.scatter(trials, [score for _, score in log], 14, GREY, label="a trial that finished")
    ax.step(trials, record, where="post", label="best so far")
    ax.axvline(earlier + 0.5, color=RED, linestyle="--", label="zooming begins")
    ax.set(xlabel="trials spent", ylabel="validation score")
