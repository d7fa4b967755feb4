import numpy as np

from samples.answers import right, wrong


@right("condition_number")
def by_singular_values(x):
    values = np.linalg.svd(x, compute_uv=False)
    return (values[0] / values[-1]) ** 2


@right("condition_number")
def by_outer_products(x):
    return np.linalg.cond(sum(np.outer(row, row) for row in x))


@wrong("condition_number", "square root")
def of_the_data(x):
    return np.linalg.cond(x)


@wrong("condition_number", "the wrong end or part of a sequence is taken")
def first_over_last(x):
    values = np.linalg.eigvalsh(x.T @ x / len(x))
    return values[0] / values[-1]


@wrong("condition_number", "one at a time")
def diagonal_only(x):
    squares = (x**2).mean(axis=0)
    return squares.max() / squares.min()


@wrong("condition_number", "centred")
def of_the_covariance(x):
    return np.linalg.cond(np.cov(x.T))


@wrong("condition_number", "sorted")
def trusts_the_order(x):
    values = np.linalg.eigvals(x.T @ x / len(x)).real
    return values[-1] / values[0]


@wrong("condition_number", "entry by entry")
def star_for_product(x):
    values = np.linalg.eigvalsh(x.T * x)
    return values.max() / values.min()


@wrong("condition_number", "not the curvature's")
def eigenvalues_of_x(x):
    values = np.linalg.eigvalsh(x)
    return values.max() / values.min()


@wrong("condition_number", "does not ask for")
def adds_an_epsilon(x):
    e = np.linalg.eigvalsh(x.T @ x / len(x))
    return e.max() / (e.min() + 1e-8)


@wrong("condition_number", "wrong way round")
def rows_by_rows(x):
    return np.linalg.cond(x @ x.T)


@right("fit_scaler")
def column_by_column(x_train, method):
    pairs = []
    for column in x_train.T.tolist():
        mean, width = sum(column) / len(column), max(column) - min(column)
        if width == 0:
            pairs.append((0, 1))
        elif method == "max":
            pairs.append((0, max(map(abs, column))))
        elif method == "z-score":
            pairs.append((mean, (sum((v - mean) ** 2 for v in column) / len(column)) ** 0.5))
        else:
            pairs.append((mean if method == "mean" else min(column), width))
    return [shift for shift, _ in pairs], [scale for _, scale in pairs]


@right("fit_scaler")
def fills_in_varying_columns(x_train, method):
    varies = x_train.std(axis=0) > 1e-12
    x, shift, scale = x_train[:, varies], np.zeros(len(varies)), np.ones(len(varies))
    if method != "max":
        shift[varies] = x.min(0) if method == "min-max" else x.mean(0)
    scale[varies] = {"max": abs(x).max(0), "z-score": x.std(0)}.get(method, np.ptp(x, axis=0))
    return np.array([shift, scale])


@wrong("fit_scaler", "whole array")
def no_axis(x_train, method):
    return x_train.mean(), x_train.std()


@wrong("fit_scaler", "n - 1")
def sample_deviation(x_train, method):
    return x_train.mean(0), x_train.std(0, ddof=1)


@wrong("fit_scaler", "variance")
def divides_by_variance(x_train, method):
    return x_train.mean(0), x_train.var(0)


@wrong("fit_scaler", "not by the range")
def min_and_max(x_train, method):
    if method == "z-score":
        return x_train.mean(0), x_train.std(0)
    return x_train.min(0), x_train.max(0)


@wrong("fit_scaler", "negative")
def signed_maximum(x_train, method):
    shift = {"max": 0 * x_train[0], "min-max": x_train.min(0)}.get(method, x_train.mean(0))
    return shift, {"max": x_train.max(0), "z-score": x_train.std(0)}.get(method, np.ptp(x_train, 0))


@wrong("fit_scaler", "divided by zero")
def no_guard(x_train, method):
    shift = {"max": 0 * x_train[0], "min-max": x_train.min(0)}.get(method, x_train.mean(0))
    scales = {"max": abs(x_train).max(0), "z-score": x_train.std(0)}
    return shift, scales.get(method, np.ptp(x_train, 0))


@wrong("fit_scaler", "bias column")
def guards_scale_only(x_train, method):
    shift = {"max": 0 * x_train[0], "min-max": x_train.min(0)}.get(method, x_train.mean(0))
    scales = {"max": abs(x_train).max(0), "z-score": x_train.std(0)}
    return shift, np.where(np.ptp(x_train, 0) == 0, 1, scales.get(method, np.ptp(x_train, 0)))


@wrong("fit_scaler", "rounding")
def deviation_equals_zero(x_train, method):
    shift = {"max": 0 * x_train[0], "min-max": x_train.min(0)}.get(method, x_train.mean(0))
    scales = {"max": abs(x_train).max(0), "z-score": x_train.std(0)}
    scale, flat = scales.get(method, np.ptp(x_train, 0)), x_train.std(0) == 0
    return np.where(flat, 0, shift), np.where(flat, 1, scale)


@wrong("fit_scaler", "scaled data")
def transforms(x_train, method):
    return (x_train - x_train.mean(0)) / x_train.std(0)


@wrong("fit_scaler", "an argument is never used")
def scale_first(x_train, method):
    return x_train.std(0), x_train.mean(0)


@wrong("fit_scaler", "each row")
def along_rows(x_train, method):
    return x_train.mean(1), x_train.std(1)


@wrong("fit_scaler", "taken for constant")
def close_is_constant(x_train, method):
    lo, hi = x_train.min(axis=0), x_train.max(axis=0)
    if method == "max":
        shift, scale = np.zeros(x_train.shape[1]), np.abs(x_train).max(axis=0)
    elif method == "min-max":
        shift, scale = lo, hi - lo
    elif method == "mean":
        shift, scale = x_train.mean(axis=0), hi - lo
    else:
        shift, scale = x_train.mean(axis=0), x_train.std(axis=0)
    constant = np.isclose(lo, hi)
    return np.where(constant, 0.0, shift), np.where(constant, 1.0, scale)


@wrong("fit_scaler", "whole array")
def no_axis_but_broadcast(x_train, method):
    flat = np.ptp(x_train, 0) == 0
    return np.where(flat, 0, x_train.mean()), np.where(flat, 1, x_train.std())


@right("raw_weights")
def term_by_term(w, shift, scale):
    slopes = [w[j] / scale[j] for j in range(1, len(w))]
    return [w[0] - sum(slope * s for slope, s in zip(slopes, shift[1:])), *slopes]


@right("raw_weights")
def prediction_at_zero(w, shift, scale):
    origin = np.eye(len(w))[0]
    return np.r_[(origin - shift) / scale @ w, (w / scale)[1:]]


@wrong("raw_weights", "not corrected")
def slopes_only(w, shift, scale):
    return w / scale


@wrong("raw_weights", "treated as data")
def inverts_like_data(w, shift, scale):
    return w * scale + shift


@wrong("raw_weights", "sign is wrong, or a difference is back to front")
def adds_correction(w, shift, scale):
    return np.r_[w[0] + w / scale @ shift, (w / scale)[1:]]


@wrong("raw_weights", "scaled weights")
def corrects_before_dividing(w, shift, scale):
    return np.r_[w[0] - w @ shift, (w / scale)[1:]]


@wrong("raw_weights", "treated as data")
def scales_like_data(w, shift, scale):
    return (w - shift) / scale


@wrong("raw_weights", "is lost")
def overwrites_intercept(w, shift, scale):
    return np.r_[-w / scale @ shift, (w / scale)[1:]]


@wrong("raw_weights", "every weight")
def corrects_all(w, shift, scale):
    return w / scale - w / scale @ shift


@right("clip_tails")
def min_of_max(train, values, share):
    low, high = np.percentile(train, [100 * share, 100 - 100 * share])
    return [min(max(value, low), high) for value in values]


@right("clip_tails")
def by_interpolation(train, values, share):
    low, high = np.interp([share, 1 - share], np.linspace(0, 1, len(train)), np.sort(train))
    return np.where(values < low, low, np.where(values > high, high, values))


@wrong("clip_tails", "come from `values`")
def own_quantiles(train, values, share):
    return np.clip(values, *np.quantile(values, [share, 1 - share]))


@wrong("clip_tails", "too few")
def filters(train, values, share):
    low, high = np.quantile(train, [share, 1 - share])
    return values[(low <= values) & (values <= high)]


@wrong("clip_tails", "upper tail")
def caps_only(train, values, share):
    return np.minimum(values, np.quantile(train, 1 - share))


@wrong("clip_tails", "percentage")
def share_as_percent(train, values, share):
    return np.clip(values, *np.percentile(train, [share, 100 - share]))


@wrong("clip_tails", "percentage")
def percentile_for_quantile(train, values, share):
    return np.clip(values, *np.percentile(train, [share, 1 - share]))


@wrong("clip_tails", "wrong variable")
def clips_train(train, values, share):
    return np.clip(train, *np.quantile(train, [share, 1 - share]))


@wrong("clip_tails", "two things are in the wrong order")
def high_first(train, values, share):
    return np.clip(values, *np.quantile(train, [1 - share, share]))


@wrong("clip_tails", "does not ask for")
def no_share_no_clipping(train, values, share):
    if share == 0:
        return values.copy()
    low, high = np.quantile(train, [share, 1 - share])
    return np.clip(values, low, high)


@wrong("clip_tails", "shares themselves")
def no_quantiles(train, values, share):
    return np.clip(values, share, 1 - share)


@right("one_hot_bins")
def by_arithmetic(train, values, bins):
    low, width = min(train), (max(train) - min(train)) / bins
    places = [min(max(int((value - low) // width), 0), bins - 1) for value in values]
    return [[int(place == j) for j in range(bins)] for place in places]


@right("one_hot_bins")
def between_open_edges(train, values, bins):
    edges = np.histogram_bin_edges(train, bins)
    edges[0], edges[-1] = -np.inf, np.inf
    return (edges[:-1] <= values[:, None]) & (values[:, None] < edges[1:])


@wrong("one_hot_bins", "maximum")
def half_open_bins(train, values, bins):
    edges = np.linspace(train.min(), train.max(), bins + 1)
    return (edges[:-1] <= values[:, None]) & (values[:, None] < edges[1:])


@wrong("one_hot_bins", "maximum")
def index_past_the_end(train, values, bins):
    return np.eye(bins)[np.digitize(values, np.linspace(train.min(), train.max(), bins + 1)) - 1]


@wrong("one_hot_bins", "come from `values`")
def own_edges(train, values, bins):
    return np.eye(bins)[np.digitize(values, np.histogram_bin_edges(values, bins)[1:-1])]


@wrong("one_hot_bins", "wraps round")
def minus_one(train, values, bins):
    return np.eye(bins)[np.digitize(values, np.histogram_bin_edges(train, bins)[:-1]) - 1]


@wrong("one_hot_bins", "on an edge")
def closed_on_the_right(train, values, bins):
    return np.eye(bins)[np.searchsorted(np.histogram_bin_edges(train, bins)[1:-1], values)]


@wrong("one_hot_bins", "bin numbers")
def numbers_only(train, values, bins):
    return np.digitize(values, np.histogram_bin_edges(train, bins)[1:-1])


@wrong("one_hot_bins", "too high")
def counts_from_one(train, values, bins):
    places = np.digitize(values, np.histogram_bin_edges(train, bins))
    return np.eye(bins)[places.clip(0, bins - 1)]


@wrong("one_hot_bins", "off by one")
def as_many_edges_as_bins(train, values, bins):
    return np.eye(bins)[np.digitize(values, np.linspace(train.min(), train.max(), bins)[1:-1])]


@wrong("one_hot_bins", "whole columns")
def slices_the_rows(train, values, bins):
    hot = np.zeros((len(values), bins))
    hot[:, np.digitize(values, np.histogram_bin_edges(train, bins)[1:-1])] = 1
    return hot


@right("fill_missing")
def value_by_value(train, values, marker):
    known = sorted(value for value in train if value != marker)
    middle = (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
    return [(middle, 1) if value == marker else (value, 0) for value in values]


@right("fill_missing")
def through_nan(train, values, marker):
    result = np.c_[values, values == marker]
    result[values == marker, 0] = np.nanmedian(np.where(train == marker, np.nan, train))
    return result


@wrong("fill_missing", "markers count")
def median_of_everything(train, values, marker):
    return np.c_[np.where(values == marker, np.median(train), values), values == marker]


@wrong("fill_missing", "comes from `values`")
def own_median(train, values, marker):
    missing = values == marker
    return np.c_[np.where(missing, np.median(values[~missing]), values), missing]


@wrong("fill_missing", "the mean")
def with_the_mean(train, values, marker):
    missing = values == marker
    return np.c_[np.where(missing, train[train != marker].mean(), values), missing]


@wrong("fill_missing", "never set")
def flags_after_filling(train, values, marker):
    filled = np.where(values == marker, np.median(train[train != marker]), values)
    return np.c_[filled, filled == marker]


@wrong("fill_missing", "zero is taken")
def positive_is_known(train, values, marker):
    return np.c_[np.where(values == marker, np.median(train[train > 0]), values), values == marker]


@wrong("fill_missing", "a fixed number stands in for an argument")
def ignores_the_marker(train, values, marker):
    return np.c_[np.where(values == 0, np.median(train[train != 0]), values), values == 0]


@wrong("fill_missing", "a real value is flagged as a gap")
def flags_the_median(train, values, marker):
    median = np.median(train[train != marker])
    filled = np.where(values == marker, median, values)
    return np.c_[filled, filled == median]


@wrong("fill_missing", "a comparison or a test is the wrong way round")
def flags_the_known(train, values, marker):
    filled = np.where(values == marker, np.median(train[train != marker]), values)
    return np.c_[filled, values != marker]


@wrong("fill_missing", "rows and columns are swapped")
def stacks_rows(train, values, marker):
    filled = np.where(values == marker, np.median(train[train != marker]), values)
    return np.array([filled, values == marker])


@right("sound_rows")
def with_a_set(rows, low, high):
    seen, keep = set(), []
    for row in map(tuple, rows):
        keep.append(row not in seen and all(a <= v <= b for a, v, b in zip(low, row, high)))
        seen.add(row)
    return keep


@right("sound_rows")
def clipping_changes_nothing(rows, low, high):
    repeats = [(rows[:i] == row).all(axis=1).any() for i, row in enumerate(rows)]
    return (rows.clip(low, high) == rows).all(axis=1) & ~np.array(repeats)


@wrong("sound_rows", "duplicates are kept")
def ranges_only(rows, low, high):
    return ((low <= rows) & (rows <= high)).all(axis=1)


@wrong("sound_rows", "every copy")
def only_singletons(rows, low, high):
    alone = (rows[:, None] == rows).all(axis=2).sum(axis=1) == 1
    return alone & ((low <= rows) & (rows <= high)).all(axis=1)


@wrong("sound_rows", "kept rows")
def selects(rows, low, high):
    return rows[((low <= rows) & (rows <= high)).all(axis=1)]


@wrong("sound_rows", "one shared value")
def in_an_array(rows, low, high):
    first = [row not in rows[:i] for i, row in enumerate(rows)]
    return first & ((low <= rows) & (rows <= high)).all(axis=1)


@wrong("sound_rows", "order within")
def rows_as_sets(rows, low, high):
    first = [set(row) not in map(set, rows[:i]) for i, row in enumerate(rows)]
    return first & ((low <= rows) & (rows <= high)).all(axis=1)


@wrong("sound_rows", "NaN")
def looks_for_faults(rows, low, high):
    first = np.isin(range(len(rows)), np.unique(rows, axis=0, return_index=True)[1])
    return first & ~((rows < low) | (rows > high)).any(axis=1)


@wrong("sound_rows", "values fall on the wrong side of a comparison")
def strict_limits(rows, low, high):
    first = np.isin(range(len(rows)), np.unique(rows, axis=0, return_index=True)[1])
    return first & ((low < rows) & (rows < high)).all(axis=1)


@wrong("sound_rows", "function is used in place of the right one")
def any_column(rows, low, high):
    first = np.isin(range(len(rows)), np.unique(rows, axis=0, return_index=True)[1])
    return first & ((low <= rows) & (rows <= high)).any(axis=1)


@wrong("fill_missing", "two middle values")
def upper_middle_value(train, values, marker):
    known = sorted(t for t in train if t != marker)
    m = known[len(known) // 2]
    return np.array([[m, 1] if v == marker else [v, 0] for v in values])
