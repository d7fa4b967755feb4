"""Lesson 1's pictures of what each knob does."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from tunelab.plots.charts import band, bars, dots, heatmap, log_ticks
from tunelab.plots.style import RED

Space = Mapping[str, Sequence[float]]
LINE_STYLES = ("-", "--", ":")


def curves(axes: Sequence[Axes], space: Space, repeats: Sequence[ArrayLike], label: str) -> None:
    """One panel a knob. Each entry of `repeats` has a row a seed and a column a value."""
    for ax, (knob, values), rows in zip(axes, space.items(), repeats):
        band(ax, values, rows, share=1, marker="o")
        log_ticks(ax, [values[0], values[len(values) // 2], values[-1]])
        ax.margins(x=0.15)
        ax.set_xlabel(f"{knob}\n(log scale)")
    axes[0].set_ylabel(f"{label}\n(median and range of {np.shape(repeats[0])[0]} seeds)")


def accuracies(ax: Axes, groups: Mapping[str, ArrayLike], title: str = "") -> None:
    """One row of runs a name."""
    dots(ax, groups, size=60)
    ax.set(title=title, xlabel="validation accuracy (a dot a seed; bar: mean)", xlim=(0, 1.02))


def table_shares(axes: Sequence[Axes], shares: Mapping[str, Mapping[str, float]]) -> None:
    """One panel a table, with a bar for each knob's share."""
    for ax, (name, share) in zip(axes, shares.items()):
        bars(ax, share)
        ax.set(title=name, xlim=(0, 1), xticks=[])
    axes[len(axes) // 2].set_xlabel("share of the variance in balanced accuracy")


def ridges(
    axes: Sequence[Axes], scores: Mapping[str, np.ndarray], partners: Space, rates: Sequence[float]
) -> None:
    """One heat map for each partner of the learning rate, with a star on the best of each row."""
    for ax, (knob, values) in zip(axes, partners.items()):
        _rate_map(ax, scores[knob], knob, values, rates)
        ax.scatter(scores[knob].argmax(axis=1), range(len(values)), 120, "black", marker="*")
        ax.set_xlabel("learning_rate (star: best in its row)")


def _rate_map(
    ax: Axes, scores: np.ndarray, knob: str, values: Sequence[float], rates: Sequence[float]
) -> None:
    heatmap(ax, scores, values, rates, "accuracy (darkest: 0.8 or less)", vmin=0.8)
    ax.set(xlabel="learning_rate", ylabel=knob)
    ax.tick_params(axis="x", labelrotation=45)


def race(ax: Axes, gaps: Mapping[str, np.ndarray], title: str) -> None:
    """How far each plan is from the best score: one row a repeat, one column a trial."""
    for (name, rows), style in zip(gaps.items(), LINE_STYLES):
        trials, mean = np.arange(1, rows.shape[1] + 1), rows.mean(axis=0)
        doubt = 2 * rows.std(axis=0) / np.sqrt(len(rows))
        ax.plot(trials, mean, style, label=name)
        ax.fill_between(trials, mean - doubt, mean + doubt, alpha=0.2, linewidth=0)
    ax.set(title=title, xlabel="trials spent", ylim=(0, 0.21))
    ax.set_ylabel("mean gap to the best score\n(band: how far luck may move it)")
    ax.label_outer()


def retuned(ax: Axes, scores: np.ndarray, plan: Space, chosen: Mapping[str, float]) -> None:
    """The accuracy of each momentum (a row of `scores`) at the chosen rate, and at its own best."""
    momenta, column = plan["momentum"], plan["learning_rate"].index(chosen["learning_rate"])
    ax.plot(scores[:, column], "o--", color=RED, label="what you saw: rate held")
    ax.plot(scores.max(axis=1), "s-", label="rate retuned for each")
    ax.set(xlabel="momentum", ylabel="accuracy, mean of 5 seeds")
    ax.set_xticks(range(len(momenta)), [f"{momentum:g}" for momentum in momenta])


def stalled(ax: Axes, scores: np.ndarray, plan: Space, chosen: Mapping[str, float]) -> None:
    """The map of momentum and rate, with an arrow from the chosen setting to the best."""
    _rate_map(ax, scores, "momentum", plan["momentum"], plan["learning_rate"])
    x, y = (plan[knob].index(chosen[knob]) for knob in ("learning_rate", "momentum"))
    row, column = divmod(int(scores.argmax()), scores.shape[1])
    ax.scatter(x, y, 150, "white", edgecolors="black", zorder=4)
    for i, j in [(y, x - 1), (y, x + 1), (y - 1, x), (y + 1, x)]:
        if 0 <= i < scores.shape[0] and 0 <= j < scores.shape[1]:
            ax.text(j, i, f"{scores[i, j]:.3f}", ha="center", va="center", fontsize=9)
    ax.annotate("", (column, row), (x, y), arrowprops={"arrowstyle": "->", "linewidth": 2})
    ax.set_xlabel(f"learning_rate\n(circle: {scores[y, x]:.3f}; arrow: {scores.max():.3f})")


def dial_map(
    ax: Axes, scores: np.ndarray, rows: str, columns: str, marks: Mapping[str, Mapping[str, int]]
) -> None:
    """The score at each position of two dials, with a mark on each of two settings."""
    positions = range(1, len(scores) + 1)
    heatmap(ax, scores, positions, positions, "validation score")
    for (who, setting), marker, size in zip(marks.items(), "o*", (150, 350)):
        at = setting[columns] - 1, setting[rows] - 1
        ax.scatter(*at, size, "white", marker=marker, edgecolors="black", label=who)
    ax.set(xlabel=f"dial {columns}", ylabel=f"dial {rows}")
    ax.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
