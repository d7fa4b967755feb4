"""Figures for lesson 4."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from tunelab.plots.charts import band, dots, log_ticks
from tunelab.plots.display import figure
from tunelab.plots.style import GREEN, GREY, PURPLE, RED, SKY

Interval = tuple[float, float]


def class_marks(marks: np.ndarray) -> None:
    """A heap of sorted scores, with the worst and the best named."""
    title = "One notebook, thirty runs, and a wide spread of scores"
    alt = "Thirty dots in a heap, with Ben's at the far left and Ada's several points to the right."
    with figure(title, alt, height=3.4) as ax:
        ax.scatter(marks, [np.sum(marks[: i + 1] == mark) for i, mark in enumerate(marks)], s=130)
        for name, mark in (("Ben", marks[0]), ("Ada", marks[-1])):
            ax.annotate(name, (mark, np.sum(marks == mark) + 0.6), ha="center", weight="bold")
        ax.set(xlabel="validation accuracy, % (one dot a run)", ylabel="runs")
        ax.margins(y=0.1)


def sources(scores: Mapping[str, ArrayLike]) -> None:
    """A row of scores for each source of luck."""
    alt = "Five rows of dots. The split's row is about as wide as the row for all four together."
    with figure("Every source moves the score, and the split moves it most", alt) as ax:
        dots(ax, scores, size=40)
        ax.set(xlabel="validation accuracy, % (30 seeds a row; the bar is the mean)")


def spreads(counts: Sequence[int], measures: Mapping[str, ArrayLike]) -> None:
    """Each measure of spread, with one row a study and one column a number of seeds."""
    alt = "As seeds are added the range rises, the deviation levels off and the error falls."
    with figure("More seeds widen the range and shrink the standard error", alt) as ax:
        for (name, studies), marker in zip(measures.items(), "^so"):
            band(ax, counts, studies, share=0.5, marker=marker, label=name)
        log_ticks(ax, counts)
        ax.set(xlabel="seeds in the study", ylabel="points (median and\nmiddle half of studies)")


def hoops(intervals: Sequence[Interval], truth: float) -> None:
    """Many studies' intervals against the true mean."""
    alt = "Sixty intervals of varying length. All but a few cross the line of the true mean."
    with figure("Long or short, about one interval in twenty misses", alt) as ax:
        _hits_and_misses(ax, intervals, truth)
        ax.axhline(truth, color="black", linewidth=1, label="true mean")
        ax.set(xlabel="study (a cross marks a miss)", ylabel="95% interval, %", ylim=(91, 100))


def two_questions(intervals: Mapping[str, Sequence[Interval]], truth: float) -> None:
    """A panel for each kind of interval, with one interval for each laboratory."""
    title = "Seeds average out the luck of the run, not the luck of the data"
    alt = "Left: twelve short intervals, several of which miss the line. Right: long ones cross it."
    with figure(title, alt, 2, sharey=True) as axes:
        for ax, (name, found) in zip(axes, intervals.items()):
            _hits_and_misses(ax, found, truth)
            ax.axhline(truth, color="black", linewidth=1)
            ax.set(title=name, xlabel="laboratory (a cross marks a miss)", xticks=[])
        axes[0].set_ylabel("95% interval, % (the line\nis the mean of all twelve)")


def _hits_and_misses(ax: Axes, intervals: Sequence[Interval], truth: float) -> None:
    for place, (low, high) in enumerate(intervals):
        colour, marker = (SKY, ".") if low <= truth <= high else (RED, "X")
        ax.plot([place, place], [low, high], color=colour)
        ax.plot(place, (low + high) / 2, marker, color=colour, markersize=10)


def pairing(a: np.ndarray, rivals: Mapping[str, np.ndarray], intervals: Sequence[Interval]) -> None:
    """A's scores beside the first rival's, then its differences from each, with their intervals."""
    title = "Shared seeds cancel shared luck, and the gap stands out"
    alt = "Left: A's and B's scores rise and fall together. Right: paired differences spread less."
    with figure(title, alt, 2) as (left, right):
        paired = next(iter(rivals.values()))
        left.vlines(range(len(a)), a, paired, GREY, linewidth=1)
        left.plot(a, "o", label="A", color=GREEN)
        left.plot(paired, "s", label="B", color=PURPLE, fillstyle="none", markersize=8)
        left.set(xlabel="seed", ylabel="validation accuracy, %", xticks=range(0, len(a), 5))
        dots(right, {name.replace(" ", "\n"): a - b for name, b in rivals.items()}, size=40)
        right.hlines(np.arange(len(rivals)) + 0.36, *np.transpose(intervals), "black", linewidth=5)
        right.axvline(0, color=GREY, linestyle=":")
        right.set(xlabel="A minus B, points (thin bar: mean;\nthick: 95% interval on these data)")


def power(
    counts: Sequence[int], powers: Mapping[str, ArrayLike], needed: Mapping[str, int]
) -> None:
    """Each design's chance of detecting the gap, with a star where the formula promises 80%."""
    alt = "Two rising curves. Each passes 80% near its predicted count, the paired one far sooner."
    with figure("For near twins, pairing needs about a tenth of the runs", alt) as ax:
        for (name, shares), style in zip(powers.items(), ["o-", "s--"]):
            ax.plot(counts, shares, style, label=name)
            ax.scatter(needed[name], 0.8, s=200, c="black", marker="*", zorder=3)
        log_ticks(ax, counts)
        ax.set(xlabel="seeds for each model (star: your formula)")
        ax.set(ylabel="share of studies that detect\nthe gap on these data")


def leads(counts: Sequence[int], deals: np.ndarray) -> None:
    """The winner's leads, shaped (deals, counts, validation or test)."""
    alt = "The validation lead grows with the seeds tried. The test lead stays far below it."
    with figure("Most of the best seed's lead vanishes on fresh data", alt) as ax:
        for lead, name, style in zip(deals.T, ["on validation", "on test"], ["o--", "s-"]):
            ax.plot(counts, lead.mean(axis=1), style, label=name)
            ax.fill_between(counts, *np.quantile(lead, [0.25, 0.75], axis=1), alpha=0.2)
        ax.axhline(0, color=GREY, linewidth=1)
        log_ticks(ax, counts)
        ax.set(xlabel="seeds tried", ylabel="winner's lead, points\n(mean, middle half of deals)")


def claims(intervals: Mapping[str, tuple[Interval, Interval]], gains: Mapping[str, float]) -> None:
    """Each claim's intervals for these sales and for new ones, beside its gain on new ones."""
    title = "Only the wider interval speaks of new sales, and it can miss"
    alt = "For each claim, a short interval, a longer one, and a star at its gain on new sales."
    with figure(title, alt, height=3.6) as ax:
        rows = np.arange(len(intervals))
        these, new = np.transpose(list(intervals.values()), (1, 2, 0))
        ax.hlines(rows - 0.15, *these, SKY, linewidth=9, label="these sales")
        ax.hlines(rows + 0.15, *new, PURPLE, linewidth=3, label="new sales")
        # A tick at the middle keeps a very short interval in sight.
        ax.vlines(these.mean(axis=0), rows - 0.27, rows - 0.03, SKY, linewidth=3)
        ax.vlines(new.mean(axis=0), rows + 0.08, rows + 0.22, PURPLE, linewidth=3)
        ax.plot(list(gains.values()), rows + 0.33, "k*", markersize=12, label="held-back sales")
        ax.axvline(0, color=GREY, linestyle=":", zorder=0)
        ax.set_yticks(rows, list(intervals))
        ax.set(xlabel="gain over the baseline, points", ylim=(len(rows) - 0.5, -0.5))
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
