"""Figures for lesson 3."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from tunelab.plots.charts import band, bars, dots, log_ticks
from tunelab.plots.display import figure
from tunelab.plots.style import BLUE, GREEN, GREY, ORANGE, RED

DRAWS_SHOWN = 60
GOOD_BAND = (0.001, 0.01)
GOOD_MEMORIES = (20, 100)
ACCURACY_LABEL = "validation accuracy\n(median, range of seeds)"


def curve_and_draws(
    title: str,
    alt: str,
    label: str,
    values: ArrayLike,
    scores: ArrayLike,
    draws: Mapping[str, ArrayLike],
    ticks: Sequence[float],
    shade: tuple[float, float] | None = None,
) -> None:
    """Accuracy along one knob, above a row of each sampler's draws on the same log axis."""
    with _above_draws(title, alt, label, draws, ticks) as (top, bottom):
        band(top, values, scores, share=1, marker="o", markersize=4)
        if shade:
            top.axvspan(*shade, color=GREEN, alpha=0.15, linewidth=0, label="good band")
            bottom.axvspan(*shade, color=GREEN, alpha=0.15, linewidth=0)


@contextmanager
def _above_draws(
    title: str, alt: str, label: str, draws: Mapping[str, ArrayLike], ticks: Sequence[float]
) -> Iterator[tuple[Axes, Axes]]:
    layout = {"nrows": 2, "sharex": True, "height_ratios": [5, len(draws)]}
    with figure(title, alt, 1, 5, **layout) as (top, bottom):
        yield top, bottom
        top.set(ylabel=ACCURACY_LABEL, ylim=(0, 1.02))
        for row, drawn in enumerate(draws.values()):
            # Quantiles, since so few real draws could belie the shares that the lesson prints.
            places = np.arange(DRAWS_SHOWN)
            shown = np.quantile(np.asarray(drawn), (places + 0.5) / DRAWS_SHOWN)
            heights = row + (places * 0.618 % 1 - 0.5) / 2
            bottom.scatter(shown, heights, 20, color=GREY, alpha=0.7, linewidths=0)
        bottom.set_yticks(range(len(draws)), list(draws))
        bottom.set(ylim=(len(draws) - 0.5, -0.5), xlabel=f"{label} (dots: typical draws)")
        log_ticks(bottom, ticks)


def zoom_rounds(title: str, alt: str, rounds: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    """Each round's learning rates on a row of their own, below the accuracies that they gave."""
    with figure(title, alt, 1, 5, nrows=2, sharex=True, height_ratios=[5, 3]) as (top, bottom):
        for row, (values, scores) in enumerate(rounds):
            style = {"color": f"C{row}", "marker": "os^D"[row % 4], "markersize": 5}
            band(top, values, scores, 1, **style)
            bottom.plot(values, np.full(len(values), row), **style)
            best = values[scores.mean(axis=0).argmax()]
            bottom.plot(best, row, "o", color="black", fillstyle="none", markersize=13)
        top.set(ylabel=ACCURACY_LABEL, ylim=(0, 1.02))
        bottom.set_yticks(range(len(rounds)), [f"round {row + 1}" for row in range(len(rounds))])
        bottom.set(ylim=(len(rounds) - 0.5, -0.5), xscale="log")
        bottom.set_xlabel("learning rate (ring: the best mean of its round)")


def contest(best: Mapping[str, ArrayLike]) -> None:
    """Each search's best accuracy under each seed."""
    alt = "Cleo's best accuracy is near 0.2 under all five seeds; Dev's is above 0.9."
    with figure("On this network six trials beat twenty", alt, height=2.6) as ax:
        dots(ax, best, size=60)
        ax.set(xlabel="best validation accuracy (one dot a seed; the bar is the mean)", xlim=(0, 1))


def two_axes(rates: ArrayLike, scores: ArrayLike, cleo: np.ndarray, dev: Sequence[float]) -> None:
    """One curve on a linear and a log axis, above the rates that Cleo and Dev tried."""
    alt = "On a linear axis the accuracy is a spike at the left edge. On a log axis it is a hill."
    with figure("The same trials: a spike on one axis, a hill on the other", alt, 2) as axes:
        for ax, scale in zip(axes, ["linear", "log"]):
            band(ax, rates, scores, share=1, color=GREY)
            ax.plot(cleo, [-0.02] * len(cleo), "|", color=BLUE, ms=12, mew=2, label="Cleo's rates")
            ax.plot(dev, [-0.1] * len(dev), "^", color=ORANGE, label="Dev's rates")
            ax.set(xscale=scale, xlabel=f"learning rate, {scale} scale", ylim=(-0.15, 1.3))
            ax.set_yticks([0, 0.5, 1])
        axes[0].set_ylabel(ACCURACY_LABEL)


def good_band(
    high: float, rates: ArrayLike, scores: ArrayLike, draws: Mapping[str, np.ndarray]
) -> None:
    """How many of each sampler's draws, up to `high`, land on the hilltop."""
    low, top = GOOD_BAND
    hits = [f"{np.mean((d > low) & (d < top)):.0%} of {name}" for name, d in draws.items()]
    title = f"Searching up to {high:g}, the good band gets {' and '.join(hits)} draws"
    alt = "The accuracy curve. Below it, uniform draws form a clump and log-uniform ones spread."
    ticks = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1]
    curve_and_draws(title, alt, "learning rate", rates, scores, draws, ticks, GOOD_BAND)


def momentum(
    memories: ArrayLike, scores: Mapping[float, ArrayLike], draws: Mapping[str, ArrayLike]
) -> None:
    """Accuracy against the optimiser's memory at each learning rate, above each sampler's draws."""
    title = "Only the log of 1 − β covers short and long memories alike"
    alt = "Two hills, at different memories. Two samplers crowd below 10; one covers the axis."
    label = "memory, 1 / (1 − β), for β from 0.5 to 0.999"
    with _above_draws(title, alt, label, draws, [2, 5, 10, 20, 100, 1000]) as (top, bottom):
        for ax in (top, bottom):
            ax.axvspan(*GOOD_MEMORIES, color=GREEN, alpha=0.15, linewidth=0)
        for (rate, found), marker in zip(scores.items(), "os"):
            band(top, memories, found, 1, marker=marker, ms=4, label=f"learning rate {rate:g}")


def depths(draws: Mapping[str, ArrayLike]) -> None:
    """The share of each sampler's draws at depths 1 to 4."""
    alt = "Three bar charts. One lacks depth 4, one halves depths 1 and 4, and yours is level."
    with figure("Two natural shortcuts cheat the ends", alt, 3, 2.8, sharey=True) as axes:
        for ax, (name, drawn) in zip(axes, draws.items()):
            bars(ax, {f"depth {k}": float(np.mean(np.equal(drawn, k))) for k in (1, 2, 3, 4)})
            ax.set(title=name, xlim=(0, 0.45), xticks=[], xlabel="share of the draws")


def race(gaps: Mapping[str, np.ndarray]) -> None:
    """Each kind of search's gap to the best score, with one row a search and one column a trial."""
    alt = "Two falling curves. The one for log scales lies far below the uniform one."
    with figure("Over wide ranges, a few trials on log scales beat fifty uniform ones", alt) as ax:
        for (name, gap), style in zip(gaps.items(), ["--", "-"]):
            band(ax, np.arange(gap.shape[1]) + 1, gap, share=0.5, label=name, linestyle=style)
        log_ticks(ax, [1, 2, 5, 10, 20, 50])
        ax.set(xlabel="trials spent", yscale="log")
        ax.yaxis.set_major_formatter("{x:g}")
        ax.set(ylabel="gap to the best balanced\naccuracy (median, middle half)")


def hidden_peak(searches: Sequence[tuple[np.ndarray, np.ndarray]], no_decay: np.ndarray) -> None:
    """A panel for each search's weight decays and their scores."""
    alt = "From 1e-30 the curve is flat, then falls. From 0.0001 it has a peak before the fall."
    with figure("A tiny lower bound hides the peak", alt, 2, sharey=True) as axes:
        for ax, (values, scores) in zip(axes, searches):
            band(ax, values, scores, share=1, marker="o")
            ax.axhline(np.median(no_decay), color=GREY, linestyle="--", label="no decay")
            ax.set(xscale="log", xlabel="weight decay", title=f"from {values[0]:g} to 1")
            ax.set_xticks(np.geomspace(values[0], values[-1], 3))
        closer, _ = searches[-1]
        shade = {"color": GREEN, "alpha": 0.15, "linewidth": 0}
        axes[0].axvspan(closer[0], closer[-1], label="range of the right panel", **shade)
        axes[0].set(ylabel=ACCURACY_LABEL, ylim=(0, 1))


def trials(
    title: str,
    searches: Mapping[str, tuple[np.ndarray, np.ndarray]],
    hill: tuple[np.ndarray, np.ndarray] | None = None,
    chosen: Sequence[float] = (),
) -> None:
    """The case's rates and scores, perhaps with the whole curve and the range that was chosen."""
    floor = -10
    alt = "Scores against the learning rate on a log axis. Crosses at the foot mark failed runs."
    with figure(title, alt) as ax:
        if hill:
            ax.plot(hill[0], np.maximum(hill[1], floor), color=GREY, linewidth=1, label="the hill")
        if chosen:
            ax.axvspan(*chosen, color=GREEN, alpha=0.15, linewidth=0, label="your range")
        for (name, (rates, scores)), colour, marker in zip(searches.items(), [RED, BLUE], "so"):
            sound = scores > floor
            lost = rates[~sound]
            (marks,) = ax.plot(rates[sound], scores[sound], marker, color=colour)
            (crosses,) = ax.plot(lost, np.full_like(lost, floor), "x", color=colour, mew=2)
            # The legend shows a mark that is on the chart.
            (crosses if lost.size and not sound.any() else marks).set_label(name)
        ax.set(xscale="log", xlabel=f"learning rate (a cross: blew up, or below {floor})")
        ax.set(ylabel="validation score", ylim=(floor - 5, 100))
