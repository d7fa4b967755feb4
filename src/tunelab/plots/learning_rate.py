"""Figures for lesson 8."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from tunelab.models import Run
from tunelab.plots.charts import band, log_ticks
from tunelab.plots.display import figure
from tunelab.plots.style import BLUE, GREY, RED, SKY

STYLES = (":", "-.", "--", "-")


def short(rate: float) -> str:
    """Two significant digits, written 870 and not 8.7e+02."""
    return f"{float(f'{rate:.2g}'):g}"


def lowest_loss(run: Run) -> float:
    """The lowest of a run's first loss and its epochs' losses, passing over NaN."""
    return float(np.fmin.reduce(run.train_loss, initial=run.batch_loss[0]))


def curves(
    title: str, names: Sequence[str], runs: Sequence[Run], cured: Sequence[tuple[str, Run]] = ()
) -> None:
    """One panel a run, with its loss on each batch against the loss of guessing.

    A run whose rate rises is a range test, and is drawn against the rate. `cured` has for
    each panel a few words on what was changed, and the run that followed.
    """
    alt = " ".join(f"{name}: {_in_words(run)}." for name, run in zip(names, runs))
    with figure(title, alt, len(runs), squeeze=False) as (axes,):
        for ax, name, run in zip(axes, names, runs):
            if run.settings.lr_decay > 1:
                _ramp(ax, run)
                ax.set_title(f"{name}\nrange test")
            else:
                _curve(ax, run, RED if cured else BLUE)
                ax.set_title(f"{name}\nrate {run.settings.learning_rate:.3g}")
            ax.axhline(np.log(len(run.encoding.classes)), color=GREY, linestyle=":")
        for ax, (cure, run) in zip(axes, cured):
            ax.plot(run.batch_loss, color=BLUE, linewidth=1.2)
            ax.set_ylim(bottom=ax.get_ylim()[0] / 2)  # room for the label
            label = f"{cure},\nat {short(run.settings.learning_rate)}"
            ax.annotate(label, (0.04, 0.03), xycoords="axes fraction", color=BLUE)
        for ax in axes:
            # At least a decade or two, so that the noise on a flat curve looks as small as it is.
            low, high = ax.get_ylim()
            ax.set_ylim(min(low, 0.2), max(high, 20))
        axes[0].set_ylabel("training loss (dotted: guessing)")


def _curve(ax: Axes, run: Run, colour: str) -> None:
    losses = run.batch_loss
    ax.semilogy(losses, color=colour, linewidth=1.2)
    ax.plot(0, losses[0], "o", color=colour, markersize=5)
    if run.diverged and np.isfinite(losses[0]):
        last = np.isfinite(losses).sum() - 1
        ax.plot(last, losses[last], "x", color=colour, markersize=8)
        side = "top" if last else "bottom"  # clear of the frame, or of the dotted line
        ax.annotate("  then NaN", (last, losses[last] * (1 if last else 1.2)), va=side)
    ax.set(xlabel="step", xlim=(-0.05 * len(losses), len(losses)))


def _ramp(ax: Axes, run: Run) -> None:
    ax.loglog(run.rates, run.train_loss, "o-")
    overflowed = run.rates[~np.isfinite(run.train_loss)]
    ending = f"\n(NaN from {short(overflowed[0])})" if len(overflowed) else ""
    ax.set_xlabel(f"learning rate{ending}")
    if np.isfinite(run.batch_loss[0]):
        # Decades of blow-up would flatten the dip that the test is there to find.
        ax.set_ylim(lowest_loss(run) / 2, 10 * run.batch_loss[0])


def _in_words(run: Run) -> str:
    guess, losses = np.log(len(run.encoding.classes)), run.batch_loss

    def level(loss: float) -> str:
        return "far above" if loss > 2 * guess else "near" if loss > guess / 2 else "far below"

    start = f"the loss starts {level(losses[0])} ln K"
    if run.diverged:
        return f"{start} and overflows"
    spike = ", shoots up" if losses.max() > 3 * losses[0] else ""
    return f"{start}{spike} and ends {level(run.train_loss[-1])} ln K"


def cliff(losses: Mapping[str, np.ndarray]) -> None:
    alt = "Both losses drop at once. Ada's then settles near 0.1; Ben's climbs past 10,000."
    with figure("A learning rate 2% higher, and the run explodes", alt) as ax:
        for (name, curve), style in zip(losses.items(), ["-", "--"]):
            ax.semilogy(curve, style, label=name)
        ax.set(xlabel="step", ylabel="training loss")


def zigzag(losses: np.ndarray, lowest: float, weights: np.ndarray, best: float) -> None:
    alt = "The loss curve is smooth at every rate. From a rate of 1 up, the weight zigzags."
    with figure("A weight can zigzag while the loss stays smooth", alt, 2) as (left, right):
        left.plot(losses, ".-")
        left.axhline(lowest, color=GREY, linestyle=":")
        left.set(xlabel="step", ylabel="training loss (dotted: lowest)", ylim=(0, 2.5))
        right.plot(weights, ".-", color=RED, linewidth=1)
        right.axhline(best, color=GREY, linestyle=":")
        right.set(xlabel="step", ylabel="weight of living area (dotted: best)")


def stops(losses: Mapping[float, np.ndarray], steps: Mapping[float, int]) -> None:
    """Each rate's curve, with a dot at the step where it is stopped."""
    alt = (
        "Four curves, with dots where the rule stops them. The lower the rate, the higher the dot."
    )
    with figure("The rule calls a crawling run converged", alt) as ax:
        for (rate, curve), style in zip(losses.items(), STYLES):
            ax.semilogx(range(1, len(curve)), curve[1:], style, label=f"rate {rate:g}")
            ax.scatter(steps[rate], curve[steps[rate]], 70, "black", zorder=3)
        ax.set(
            xlabel="step (dot: where the rule stops the run)", ylabel="training loss", ylim=(0, 2.4)
        )
        ax.legend(loc="upper center", ncols=4, columnspacing=1)


def ladder(pilots: Sequence[Mapping[float, float]], full: Mapping[float, float]) -> None:
    alt = "Loss falls along the ladder to 0.3. Pilots track the full data, but scatter widely at 1."
    with figure("A tenth of the rows is a good guide, except near the cliff", alt) as ax:
        rates, top = np.array(list(full)), 10
        losses = np.array([[pilot[rate] for rate in full] for pilot in pilots])
        # A line to a point off the scale would seem to blow up at a rate that was never run.
        shown = np.where(losses <= top, losses, np.nan)
        ax.semilogy(rates, shown.T, color=SKY, linewidth=1, alpha=0.35)
        for rate, count in zip(rates, np.isnan(shown).sum(axis=0)):
            if count:
                ax.plot(rate, top, "^", color=SKY, markersize=10, clip_on=False)
                ax.annotate(
                    f"{count} pilots are off the scale   ", (rate, top), ha="right", va="top"
                )
        ax.plot([], color=SKY, linewidth=1, label=f"{len(pilots)} random tenths")
        ax.plot(list(full), list(full.values()), "o-", color="black", label="all the rows")
        log_ticks(ax, list(full))
        ax.set(xlabel="learning rate", ylabel="training loss after 20 steps", ylim=(0.04, top))
        ax.legend(loc="lower left")


def range_test(
    tests: Sequence[Run], rungs: Sequence[float], picks: Sequence[float], accuracy: np.ndarray
) -> None:
    """`accuracy` has one row a seed, with a column for each rung and a last one for the pick."""
    alt = "Left: losses fall, then soar near a rate of 1. Right: the picks sit on the plateau."
    title = "One run with a rising rate finds the good range"
    with figure(title, alt, 2, sharex=True) as (left, right):
        for run in tests:
            left.semilogy(run.rates, run.train_loss, ".-", color=BLUE, linewidth=1)
        for pick in picks:
            left.axvline(pick, color=RED, linestyle=":", linewidth=1)
        left.set(title="range test (dotted: picks)", ylabel="training loss (one line per seed)")
        label = f"median and range\nof {len(tests)} seeds"
        band(right, rungs, accuracy[:, :-1], share=1, marker="o", label=label)
        right.scatter(picks, accuracy[:, -1], 150, RED, marker="*", zorder=3, label="their picks")
        right.set(title="ladder", ylabel="validation accuracy")
        for ax in (left, right):
            log_ticks(ax, rungs[::2])
            ax.set_xlabel("learning rate")


def floors(gaps: Mapping[str, np.ndarray]) -> None:
    """Each schedule's distance above the lowest loss: a row an order, and a column an epoch."""
    alt = (
        "A constant rate of 0.1 levels off early. A constant 0.01 gets lower, but late. "
        "A decay of 0.85 is both quick and low. A decay of 0.1 sticks highest."
    )
    with figure("Gentle decay starts fast and ends low", alt, height=4.5) as ax:
        for (name, rows), style in zip(gaps.items(), STYLES):
            band(ax, np.arange(rows.shape[1]) + 1, rows, label=name, linestyle=style)
        ax.set(yscale="log", xlabel="epoch")
        ax.set_ylabel("loss above the lowest possible\n(median, middle 80% of row orders)")
