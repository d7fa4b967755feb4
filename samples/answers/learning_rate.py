import numpy as np

from samples.answers import right, wrong


@right("loss_history")
def start_then_steps(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps):
        w -= learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@right("loss_history")
def row_by_row(x, y, learning_rate, steps):
    path = [np.zeros(len(x[0]))]
    while len(path) <= steps:
        pulls = [(row @ path[-1] - target) * row for row, target in zip(x, y)]
        path.append(path[-1] - learning_rate * np.mean(pulls, axis=0))
    return [sum((x @ w - y) ** 2) / (2 * len(y)) for w in path]


@wrong("loss_history", "one loss short")
def no_start(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = []
    for _ in range(steps):
        w -= learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("loss_history", "sum over the rows")
def summed_gradient(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps):
        w -= learning_rate * (x @ w - y) @ x
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("loss_history", "twice too large")
def no_half(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2)]
    for _ in range(steps):
        w -= learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2))
    return losses


@wrong("loss_history", "sign is wrong, or a difference is back to front")
def ascends(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps):
        w += learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("loss_history", "a step late")
def stale_errors(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps):
        errors = x @ w - y
        w -= learning_rate * errors @ x / len(y)
        losses.append(np.mean(errors**2) / 2)
    return losses


@wrong("loss_history", "a range, a slice or an index is off by one")
def extra_step(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps + 1):
        w -= learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("loss_history", "the result is of the wrong kind")
def final_loss(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = [np.mean(y**2) / 2]
    for _ in range(steps):
        w -= learning_rate * (x @ w - y) @ x / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses[-1]


@right("rate_limit")
def last_eigenvalue(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x / len(x))
    return 2 / eigenvalues[-1]


@right("rate_limit")
def by_singular_value(x):
    return 2 * x.shape[0] / np.linalg.svd(x)[1][0] ** 2


@wrong("rate_limit", "1/L")
def one_over(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x / len(x))
    return 1 / eigenvalues[-1]


@wrong("rate_limit", "flattest")
def smallest(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x / len(x))
    return 2 / eigenvalues[0]


@wrong("rate_limit", "sum over rows")
def no_mean(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x)
    return 2 / eigenvalues[-1]


@wrong("rate_limit", "diagonal")
def diagonal(x):
    eigenvalues = sorted(np.mean(x**2, axis=0))
    return 2 / eigenvalues[-1]


@wrong("rate_limit", "rows and columns")
def over_columns(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x / x.shape[1])
    return 2 / eigenvalues[-1]


@wrong("rate_limit", "the result is of the wrong kind")
def every_eigenvalue(x):
    eigenvalues = np.linalg.eigvalsh(x.T @ x / len(x))
    return 2 / eigenvalues


@wrong("rate_limit", "centred")
def covariance(x):
    eigenvalues = np.linalg.eigvalsh(np.cov(x.T, bias=True))
    return 2 / eigenvalues[-1]


@right("diagnose")
def with_builtins(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@right("diagnose")
def table_of_rules(curve):
    ratio = curve / curve[0]
    rules = {
        "diverging": np.isnan(curve).any() or np.isinf(curve).any() or ratio[-1] > 1000,
        "oscillating": np.split(ratio, 2)[1].max() > 2,
        "crawling": ratio[-10:].mean() > 0.5,
        "healthy": True,
    }
    return next(label for label, holds in rules.items() if holds)


@wrong("diagnose", "minibatch noise")
def any_rise(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(np.diff(late) > 0):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "early jolt")
def whole_curve(curve):
    start, late = curve[0], curve
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "NaN")
def blind_to_nan(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if curve[-1] > 1000 * start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "last 10")
def last_loss_only(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if curve[-1] > start / 2 else "healthy"


@wrong("diagnose", "runaway")
def waits_for_nan(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)):
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "bounded swing")
def ends_higher(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "last 10")
def from_the_tenth(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(late > 2 * start):
        return "oscillating"
    return "crawling" if curve[10:].mean() > start / 2 else "healthy"


@wrong("diagnose", "is missed")
def mean_of_half(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if late.mean() > 2 * start:
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@wrong("diagnose", "values fall on the wrong side of a comparison")
def at_or_above(curve):
    start, late = curve[0], curve[len(curve) // 2 :]
    if not all(np.isfinite(curve)) or curve[-1] > 1000 * start:
        return "diverging"
    if any(late >= 2 * start):
        return "oscillating"
    return "crawling" if sum(curve[-10:]) / 10 > start / 2 else "healthy"


@right("settled_at")
def by_differences(curve, tolerance):
    drops = -np.diff(curve)
    small = np.flatnonzero((drops >= 0) & (drops < tolerance))
    return small[0] + 1 if len(small) else -1


@right("settled_at")
def by_pairs(curve, tolerance):
    pairs = enumerate(zip(curve, curve[1:]), start=1)
    return next((t for t, (a, b) in pairs if b <= a and a - b < tolerance), -1)


@wrong("settled_at", "not its decrease")
def small_loss(curve, tolerance):
    drops = curve[1:]
    small = np.flatnonzero((drops >= 0) & (drops < tolerance))
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "too early")
def from_zero(curve, tolerance):
    drops = -np.diff(curve)
    small = np.flatnonzero((drops >= 0) & (drops < tolerance))
    return small[0] if len(small) else -1


@wrong("settled_at", "a rise")
def counts_rises(curve, tolerance):
    drops = -np.diff(curve)
    small = np.flatnonzero(drops < tolerance)
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "a rise")
def absolute_change(curve, tolerance):
    drops = np.abs(np.diff(curve))
    small = np.flatnonzero((drops >= 0) & (drops < tolerance))
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "large decrease")
def later_minus_earlier(curve, tolerance):
    drops = np.diff(curve)
    small = np.flatnonzero(drops < tolerance)
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "a sign is wrong")
def sign_flipped(curve, tolerance):
    drops = np.diff(curve)
    small = np.flatnonzero((drops >= 0) & (drops < tolerance))
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "decrease of 0")
def needs_a_gain(curve, tolerance):
    drops = -np.diff(curve)
    small = np.flatnonzero((drops > 0) & (drops < tolerance))
    return small[0] + 1 if len(small) else -1


@wrong("settled_at", "values fall on the wrong side of a comparison")
def at_most(curve, tolerance):
    drops = -np.diff(curve)
    small = np.flatnonzero((drops >= 0) & (drops <= tolerance))
    return small[0] + 1 if len(small) else -1


@right("climb_ladder")
def by_argsort(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[:keep]]
    return finalists[np.argsort([full(rate) for rate in finalists])[0]]


@right("climb_ladder")
def by_sorted_pairs(pilot, full, rates, keep):
    for run, places in [(pilot, keep), (full, 1)]:
        ranked = sorted((np.fmin(run(rate), np.inf), rate) for rate in rates)
        rates = [rate for _, rate in ranked[:places]]
    return rates[0]


@wrong("climb_ladder", "not confirmed")
def trusts_pilot(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[:keep]]
    return finalists[0]


@wrong("climb_ladder", "more runs")
def confirms_all(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order]
    return finalists[np.argsort([full(rate) for rate in finalists])[0]]


@wrong("climb_ladder", "worst pilots")
def keeps_highest(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[-keep:]]
    return finalists[np.argsort([full(rate) for rate in finalists])[0]]


@wrong("climb_ladder", "NaN")
def picks_nan(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[:keep]]
    return finalists[np.argmin([full(rate) for rate in finalists])]


@wrong("climb_ladder", "not one of the rates")
def lowest_loss(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[:keep]]
    return min(full(rate) for rate in finalists)


@wrong("climb_ladder", "one variable is used in place of another")
def other_list(pilot, full, rates, keep):
    order = np.argsort([pilot(rate) for rate in rates])
    finalists = [rates[index] for index in order[:keep]]
    return rates[np.argsort([full(rate) for rate in finalists])[0]]


@right("range_pick")
def walks_along(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[0]:
            break
        if loss < losses[best]:
            best = index
    return rates[best] / margin


@right("range_pick")
def cuts_then_looks(rates, losses, margin):
    blown = np.isnan(losses) | (losses > 2 * losses[0])
    end = [*blown, True].index(True)
    return rates[losses[:end].argmin()] / margin


@wrong("range_pick", "never used")
def no_margin(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[0]:
            break
        if loss < losses[best]:
            best = index
    return rates[best]


@wrong("range_pick", "`break` and `continue`")
def skips_and_goes_on(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[0]:
            continue
        if loss < losses[best]:
            best = index
    return rates[best] / margin


@wrong("range_pick", "wrong variable")
def returns_loss(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[0]:
            break
        if loss < losses[best]:
            best = index
    return losses[best] / margin


@wrong("range_pick", "NaN")
def plain_argmin(rates, losses, margin):
    return rates[np.argmin(losses)] / margin


@wrong("range_pick", "too soon")
def twice_the_best(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[best]:
            break
        if loss < losses[best]:
            best = index
    return rates[best] / margin


@wrong("range_pick", "last entry")
def stops_short(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses[:-1]):
        if not loss <= 2 * losses[0]:
            break
        if loss < losses[best]:
            best = index
    return rates[best] / margin


@wrong("range_pick", "a fixed number stands in for an argument")
def fixed_margin(rates, losses, margin):
    best = 0
    for index, loss in enumerate(losses):
        if not loss <= 2 * losses[0]:
            break
        if loss < losses[best]:
            best = index
    return rates[best] / 3


@right("decayed_sgd")
def rate_as_power(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@right("decayed_sgd")
def by_split(x, y, learning_rate, decay, batch_size, epochs):
    batches = np.split(np.arange(len(y)), range(batch_size, len(y), batch_size))
    w, losses = np.zeros(x.shape[1]), np.empty(epochs)
    for epoch in range(epochs):
        for rows in batches:
            w -= learning_rate * np.mean(x[rows].T * (x[rows] @ w - y[rows]), axis=1)
        losses[epoch] = np.linalg.norm(x @ w - y) ** 2 / (2 * len(y))
        learning_rate *= decay
    return losses


@wrong("decayed_sgd", "never decays")
def constant_rate(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for _ in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "before the first")
def decays_first(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay ** (epoch + 1) * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "every step")
def decays_each_step(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for _ in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * errors @ x[rows] / len(errors)
            learning_rate *= decay
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "dropped")
def whole_batches(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y) - batch_size + 1, batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "the short last batch is divided by the full size")
def divides_by_size(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / batch_size
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "that of the last batch")
def batch_loss(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x[rows] @ w - y[rows]) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "mean over the batch")
def over_all_rows(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(y)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "constant factor")
def whole_square(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2))
    return losses


@wrong("decayed_sgd", "too many entries")
def with_start(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), [np.mean(y**2) / 2]
    for epoch in range(epochs):
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("decayed_sgd", "a variable is reset inside its loop")
def restarts(x, y, learning_rate, decay, batch_size, epochs):
    w, losses = np.zeros(x.shape[1]), []
    for epoch in range(epochs):
        w = np.zeros(x.shape[1])
        for first in range(0, len(y), batch_size):
            rows = slice(first, first + batch_size)
            errors = x[rows] @ w - y[rows]
            w -= learning_rate * decay**epoch * errors @ x[rows] / len(errors)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
    return losses


@wrong("loss_history", "stops when the loss blows up")
def stops_at_infinity(x, y, learning_rate, steps):
    w = np.zeros(x.shape[1])
    losses = []
    for _ in range(steps + 1):
        errors = x @ w - y
        losses.append(np.mean(errors**2) / 2)
        if not np.isfinite(losses[-1]):
            break
        w = w - learning_rate * x.T @ errors / len(x)
    return np.array(losses)


@wrong("loss_history", "being overwritten")
def one_weight_at_a_time(x, y, learning_rate, steps):
    n, d = x.shape
    w = [0.0] * d
    out = []
    for _ in range(steps + 1):
        out.append(sum((x @ w - y) ** 2) / (2 * n))
        for j in range(d):
            w[j] -= learning_rate * np.mean((x @ w - y) * x[:, j])
    return out


@wrong("diagnose", "last 10 losses")
def leaves_out_the_last_loss(curve):
    start = curve[0]
    if not np.isfinite(curve).all() or curve[-1] > 1000 * start:
        return "diverging"
    if (curve[len(curve) // 2 :] > 2 * start).any():
        return "oscillating"
    if curve[-10:-1].mean() > start / 2:
        return "crawling"
    return "healthy"


@wrong("decayed_sgd", "an epoch late")
def decays_an_epoch_late(x, y, learning_rate, decay, batch_size, epochs):
    w, rate, losses = np.zeros(x.shape[1]), learning_rate, []
    for epoch in range(epochs):
        for i in range(0, len(x), batch_size):
            xb, yb = x[i : i + batch_size], y[i : i + batch_size]
            w = w - rate * xb.T @ (xb @ w - yb) / len(xb)
        losses.append(np.mean((x @ w - y) ** 2) / 2)
        rate = learning_rate * decay**epoch
    return np.array(losses)


@wrong("decayed_sgd", "evened out")
def evens_out_the_batches(x, y, learning_rate, decay, batch_size, epochs):
    w, out = np.zeros(x.shape[1]), np.empty(epochs)
    for e in range(epochs):
        for rows in np.array_split(np.arange(len(y)), -(-len(y) // batch_size)):
            w = w - learning_rate * decay**e * (x[rows] @ w - y[rows]) @ x[rows] / len(rows)
        out[e] = 0.5 * np.mean((x @ w - y) ** 2)
    return out
