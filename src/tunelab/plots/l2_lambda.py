"""Figures for lesson 6."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.stats import kurtosis, norm

from tunelab.plots.charts import band, dots, log_ticks
from tunelab.plots.display import figure
from tunelab.plots.style import BLUE, GREEN, GREY, PURPLE, RED

OVER_SAMPLES = "loss (median and middle\nhalf of 20 runs)"


def overfitting(train: ArrayLike, val: ArrayLike) -> None:
    alt = "Training loss falls to zero. Validation loss falls for some 30 epochs, then climbs."
    epochs = range(np.shape(val)[1])
    with figure("Past a point, more training does harm on new tumours", alt) as ax:
        band(ax, epochs, val, 0.5, label="validation set")
        band(ax, epochs, train, 0.5, label="training set", ls="--")
        ax.set(xlabel="epoch", ylabel=OVER_SAMPLES, ylim=(0, 0.3))


def descent(steps: ArrayLike, losses: Mapping[float, ArrayLike]) -> None:
    alt = "Both curves fall. Without a penalty the loss then climbs; with one it stays down."
    with figure("With enough penalty, the loss stays down", alt) as ax:
        for (lam, repeats), colour, style in zip(losses.items(), [PURPLE, GREEN], ["-", "-."]):
            band(ax, steps, repeats, 0.5, label=f"λ = {lam}", color=colour, ls=style)
        log_ticks(ax, [1, 10, 100, 1000])
        ax.set(xlabel="steps", ylabel=f"validation {OVER_SAMPLES}")


def weight_paths(lams: np.ndarray, ridge: np.ndarray, lasso: np.ndarray) -> None:
    alt = "Each weight against lambda. L2's curves fade smoothly; L1's hit zero one after another."
    with figure("L2 shrinks weights; L1 switches them off", alt, 2, sharey=True) as axes:
        for ax, name, path in zip(axes, ["L2 (ridge)", "L1 (lasso)"], [ridge, lasso]):
            ax.plot(lams, path, color=BLUE, lw=1.2, alpha=0.7)
            log_ticks(ax, list(lams[::4]))
            ax.set(title=name, xlabel="λ")
        axes[0].set_ylabel("weight (one line per feature)")


def weight_histogram(lams: list[float], weights: np.ndarray, lam: float) -> None:
    """`weights` has one row a lambda, and the first is unpenalised."""

    def width(values: np.ndarray) -> str:
        return f"\n(standard deviation {values.std():.2f})"

    w, edges = weights[lams.index(lam)], np.linspace(-0.6, 0.6, 122)
    shape = "close to normal" if kurtosis(w) < 0.5 else "not normal"  # 0 for a true bell
    title = f"At λ = {lam:g}, the weights are {shape}"
    alt = "A histogram of the weights, which narrows and grows a spike as lambda rises."
    with figure(title, alt, height=3.6) as ax:
        if lam:
            label = f"no penalty{width(weights[0])}"
            ax.hist(weights[0], edges, density=True, color="0.75", label=label)
        ax.hist(w, edges, density=True, alpha=0.7, color=BLUE, label=f"λ = {lam:g}{width(w)}")
        ax.plot(
            edges, norm.pdf(edges, scale=w.std()), "k--", label="a bell as wide as\nthe blue bars"
        )
        ax.set(xlabel="weight", ylabel="density")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def u_curve(lams: np.ndarray, train: ArrayLike, val: np.ndarray, picks: Sequence[int]) -> None:
    alt = "Training loss rises with lambda. Validation loss is a U, with the picks around its foot."
    picked = lams[list(picks)], val[range(len(val)), picks]
    with figure("Cross-validation finds the foot of the U", alt, height=4.4) as ax:
        band(ax, lams, val, 0.5, label="validation set")
        band(ax, lams, train, 0.5, label="training set", ls="--")
        ax.scatter(*picked, color="black", marker="x", label="each run's pick", zorder=3)
        log_ticks(ax, list(lams[::4]))
        ax.set(xlabel="← overfitting          λ          underfitting →", ylabel=OVER_SAMPLES)


def stopping(ratios: Mapping[str, ArrayLike]) -> None:
    alt = (
        "Four rows of dots, nearly all below 1. Only the last row, a long wait, lies further right."
    )
    with figure("A long wait costs only if you do not go back", alt, height=3.6) as ax:
        dots(ax, ratios, size=40)
        ax.axvline(1, color=GREY, ls=":")
        ax.set_xlabel(
            "test loss, as a share of that after 200 epochs\n(one dot a split; bar: the mean)"
        )


def decay(lams: Sequence[float], scores: Mapping[str, ArrayLike]) -> None:
    alt = "Accuracy against lambda. With L2 it collapses at a far smaller lambda than with AdamW."
    with figure("Under Adam, one λ means two different things", alt, height=3.6) as ax:
        for (name, repeats), marker, style in zip(scores.items(), "os", ["-", "--"]):
            band(ax, lams, repeats, 1, label=name, marker=marker, ls=style)
        log_ticks(ax, lams)
        ax.set(xlabel="λ", ylabel="validation accuracy\n(median and range of 5 seeds)", ylim=(0, 1))


def hidden_gain(lams: Sequence[float], views: Mapping[str, np.ndarray]) -> None:
    alt = "With the penalty added, the curve only rises. Without it, it dips before it rises."
    places = range(len(lams))
    with figure("A penalty left in the validation loss hides its own benefit", alt) as ax:
        for (name, losses), colour, style in zip(views.items(), [RED, BLUE], ["--", "-"]):
            band(ax, places, losses, 1, label=name, marker="o", color=colour, ls=style)
        ax.set_xticks(places, lams)
        ax.set(xlabel="λ", ylabel="validation loss\n(median and range of 5 seeds)")


def more_rows(sizes: Sequence[int], losses: np.ndarray, targets: Sequence[float]) -> None:
    """`losses` is indexed by sample, size, and training or validation."""
    alt = "With more rows, validation loss falls and training loss rises, until they nearly meet."
    with figure("More rows close the gap, and can do no more than that", alt) as ax:
        band(ax, sizes, losses[:, :, 1], 0.5, label="validation set", marker="o")
        band(ax, sizes, losses[:, :, 0], 0.5, label="training set", marker="s", ls="--")
        for target in targets:
            ax.axhline(target, color=GREY, ls=":")
            ax.text(sizes[-1], target, f"a target of {target:g}", ha="right", va="bottom")
        log_ticks(ax, sizes)
        ax.set(xlabel="training rows", ylabel=OVER_SAMPLES, ylim=(0, None))


def learning_curve(title: str, sizes: Sequence[int], curve: np.ndarray, target: float) -> None:
    alt = "Training and validation loss against the number of rows, with a line at the target."
    with figure(title, alt, height=3.2) as ax:
        _learning_curve(ax, sizes, curve, target)
        ax.set(ylabel="loss", ylim=(0, None))
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def purchases(
    sizes: Sequence[int], panels: Mapping[str, tuple[np.ndarray, float, Mapping[int, float]]]
) -> None:
    """A panel has a curve, a target, and the rows and loss after buying rows, then features."""
    title = "Rows close the gap between the curves; features lower where they meet"
    alt = "Four learning curves, each with its target and the loss that each purchase would bring."
    with figure(title, alt, len(panels), 4.2) as axes:
        for ax, (name, (curve, target, bought)) in zip(axes, panels.items()):
            _learning_curve(ax, sizes, curve, target)
            for point, mark, what in zip(bought.items(), "^*", ["rows", "features"]):
                ax.plot(*point, mark, color="black", ms=10, label=f"more {what}")
            log_ticks(ax, [sizes[0], *bought])
            ax.set(title=name, ylim=(0, None))
            ax.margins(x=0.1)
        axes[0].set_ylabel("loss")
        keys = axes[0].get_legend_handles_labels()
        axes[0].figure.legend(*keys, loc="outside lower center", ncols=5, columnspacing=1)
        for ax in axes:
            ax.legend().set_visible(False)  # the shared legend stands in for each panel's own


def _learning_curve(ax: Axes, sizes: Sequence[int], curve: np.ndarray, target: float) -> None:
    ax.plot(sizes, curve[1], marker="o", label="validation")
    ax.plot(sizes, curve[0], marker="s", ls="--", label="training")
    ax.axhline(target, color=GREY, ls=":", label="target")
    log_ticks(ax, sizes)
    ax.set_xlabel("training rows")
