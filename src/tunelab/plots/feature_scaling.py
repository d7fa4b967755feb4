"""The figures of lesson 7."""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from tunelab.plots.charts import bars, dots
from tunelab.plots.display import figure
from tunelab.plots.style import GREY, RED

Arrays = Mapping[str, np.ndarray]


def bowl(ax: Axes, x: np.ndarray, y: np.ndarray, path: np.ndarray) -> None:
    """Contours of the squared loss over two weights, and a `path` of weights across them."""
    best = np.linalg.lstsq(x, y)[0]
    middle, reach = (path[0] + best) / 2, 0.8 * np.abs(best - path[0]).max()
    first, second = np.meshgrid(*(np.linspace(at - reach, at + reach, 200) for at in middle))
    # Height is the root of the excess loss: the same contours, but easier to space.
    offsets = np.stack([first, second], axis=-1) - best
    height = np.sqrt(np.sum(offsets @ (x.T @ x) * offsets, axis=-1))
    levels = height.max() * np.linspace(0, 1, 14)[1:] ** 1.7
    ax.contour(first, second, height, levels, colors=GREY, linewidths=0.7, alpha=0.7)
    ax.plot(*path.T, "o-", color=RED, markersize=4, linewidth=1.2)
    ax.plot(*best, "*", color="black", markersize=15)
    ax.annotate("start", path[0], xytext=(-14, -16), textcoords="offset points")
    ax.locator_params(nbins=4)
    # Unequal axes would stretch the very shape that the figure is there to show.
    ax.set_aspect("equal")


def bowls(descents: Sequence[tuple[str, np.ndarray, np.ndarray]], y: np.ndarray) -> None:
    """A titled `bowl` for each pair of features and path."""
    alt = "Two contour maps. Descent crawls along a narrow valley, but crosses a round bowl."
    with figure("In a rounder bowl, ten steps get further", alt, 2, 4.8) as axes:
        # Unlike the default layout, this one allows for axes that must stay square.
        axes[0].figure.set_layout_engine("compressed", w_pad=0.15)
        for ax, (title, x, path) in zip(axes, descents):
            bowl(ax, x, y, path)
            ax.set(title=title, xlabel="weight of garage size", ylabel="weight of area")


def steps(ratios: Sequence[float], predicted: Sequence[float], counted: Sequence[int]) -> None:
    alt = "Predicted steps form a V, lowest at equal spreads. The counts lie on it or just below."
    with figure("The condition number predicts the number of steps", alt) as ax:
        ax.axvspan(1 / 3, 3, color=GREY, alpha=0.1, label="similar enough")
        ax.loglog(ratios, predicted, label="7 × condition number")
        ax.loglog(ratios, counted, "o", color=RED, label="counted")
        ax.set_xticks(ratios, [f"{r:g}" if r >= 1 else f"1/{1 / r:g}" for r in ratios])
        ax.set_xticks([], minor=True)
        ax.set(xlabel="area's spread / garage's spread", ylabel="steps to get 1,000 times closer")


def scalers(found: Mapping[str, Mapping[str, float]]) -> None:
    """A panel for each set of features, with a bar for each method. The first is the raw data."""
    alt = "Two bar charts. Raw condition numbers exceed ten billion; z-scores give 5 and 1."
    with figure("Even a single feature needs scaling", alt, 2, 3.4, sharex=True) as axes:
        for ax, (name, kappas) in zip(axes, found.items()):
            bars(ax, kappas, "{:,.0f}", log=True)
            ax.texts[0].set_text(f"{kappas['raw'] / 1e9:,.0f} billion")
            ax.set(title=name, xlabel="condition number", xlim=(0.5, 1e17))


def remedies(
    title: str,
    label: str,
    feature: np.ndarray,
    price: np.ndarray,
    drawn: Mapping[str, Callable[[np.ndarray, np.ndarray], np.ndarray]],
    results: Arrays,
    zoom: float | None = None,
) -> None:
    """The fits to log price under some ways to prepare `feature`, and every way's scores.

    `price` is in thousands of dollars. An inset enlarges the values up to `zoom`.
    """
    along = np.linspace(feature.min(), feature.max(), 500)
    alt = f"Price against {label}, with fitted lines. Beside it, each remedy's scores as dots."
    with figure(title, alt, 2) as (left, right):
        views = [left, left.inset_axes((0.36, 0.1, 0.6, 0.33))] if zoom else [left]
        for view in views:
            view.scatter(feature, price, 8, color="darkgrey", alpha=0.6, linewidth=0)
            view.set_yscale("log")
            view.minorticks_off()
            view.xaxis.set_major_formatter("{x:,g}")
        for (name, prepare), line in zip(drawn.items(), ["--", "-", "-."]):
            style = f"C{list(results).index(name)}{line}"  # the colour of its dots
            x, new = (np.c_[np.ones(len(v)), prepare(feature, v)] for v in (feature, along))
            fitted = np.exp(new @ np.linalg.lstsq(x, np.log(price))[0])
            for view in views:
                view.plot(along, fitted, style, label=name)
        if zoom:
            views[1].set(xlim=(0, zoom), ylim=(80, 320), xticks=[0, zoom / 2, zoom], yticks=[])
            views[1].tick_params(labelsize=10)
            views[1].spines[:].set_visible(True)
            views[1].set_title("close-up of the crowd", fontsize=10, pad=3)
        left.set(xlabel=label, ylabel="price, thousands of dollars (log scale)")
        left.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        left.yaxis.set_major_formatter("{x:,.0f}")
        left.locator_params(axis="x", nbins=4)
        left.legend(loc="upper left" if zoom else "lower right")
        dots(right, results)
        right.set_xlabel("validation R² (dots: splits; bar: mean)")


def neighbourhoods(actual: Sequence[float], predicted: Mapping[str, Sequence[float]]) -> None:
    alt = "With the kept scaler, predictions follow true prices. Refitted, they lie on a flat line."
    with figure("Refit the scaler, and every neighbourhood costs the same", alt) as ax:
        ax.axline((100, 100), slope=1, color=GREY, linewidth=1, label="perfect")
        for (name, means), style in zip(predicted.items(), ["C3X", "C0o"]):
            ax.plot(actual, means, style, markersize=8, label=name)
        ax.set_xlabel("a neighbourhood's true mean price, thousands of dollars")
        ax.set_ylabel("mean prediction")
        ax.legend(loc="lower right", frameon=True, edgecolor=GREY)


def by_office(title: str, features: Arrays, price: np.ndarray, offices: np.ndarray) -> None:
    """Price against each feature, with a colour and a shape for each office."""
    names = ", ".join(features).replace("\n", " ")
    alt = f"Scatter plots of price against {names}, with the offices told apart."
    with figure(title, alt, 3, 5.6, nrows=2, sharey=True) as axes:
        *panels, spare = axes.flat
        for ax, (name, values) in zip(panels, features.items()):
            # In layers, or the last office would cover the rest and seem to own every pile.
            for layer, (k, office) in itertools.product(range(8), enumerate(np.unique(offices))):
                rows = np.flatnonzero(offices == office)[layer::8]
                ax.semilogy(values[rows], price[rows], f"C{k}{'os^v'[k]}", ms=3.5, alpha=0.7, mew=0)
            ax.set_xlabel(name)
            ax.locator_params(axis="x", nbins=4)
        for ax in axes[:, 0]:
            ax.set_ylabel("price")
            ax.yaxis.set_major_formatter("{x:,.0f}")
            ax.yaxis.set_minor_formatter("")
        if price.max() < 100 * price.min():
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        spare.axis("off")
        spare.legend(
            panels[0].lines[:4], np.unique(offices), title="office", loc="center", markerscale=2.5
        )
