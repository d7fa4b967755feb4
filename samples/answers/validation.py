import numpy as np

from samples.answers import right, wrong


@right("holdout_split")
def draws_held_rows(n, share, rng):
    held = rng.choice(n, round(share * n), replace=False)
    return np.setdiff1d(np.arange(n), held), held


@right("holdout_split")
def shuffles_a_list(n, share, rng):
    rows = list(range(n))
    rng.shuffle(rows)
    cut = n - round(n * share)
    return [rows[:cut], rows[cut:]]


@wrong("holdout_split", "`rng` makes no difference to the result")
def last_rows(n, share, rng):
    return np.split(np.arange(n), [n - round(share * n)])


@wrong("holdout_split", "swapped")
def held_first(n, share, rng):
    return np.split(rng.permutation(n), [round(share * n)])


@wrong("holdout_split", "more than once")
def two_shuffles(n, share, rng):
    size = round(share * n)
    return rng.permutation(n)[size:], rng.permutation(n)[:size]


@wrong("holdout_split", "nearest row")
def rounds_down(n, share, rng):
    return np.split(rng.permutation(n), [int(share * n)])[::-1]


@wrong("holdout_split", "the draws do not come from `rng`")
def own_generator(n, share, rng):
    import random

    rows, size = random.sample(range(n), n), round(share * n)
    return rows[size:], rows[:size]


@wrong("holdout_split", "masks")
def returns_masks(n, share, rng):
    held = rng.permutation(n) < round(share * n)
    return ~held, held


@right("k_fold")
def deals_cards(n, k, rng):
    rows = rng.permutation(n).tolist()
    return [rows[start::k] for start in range(k)]


@right("k_fold")
def shuffles_fold_numbers(n, k, rng):
    fold_of = rng.permutation(np.arange(n) % k)
    return tuple(np.flatnonzero(fold_of == fold) for fold in range(k))


@wrong("k_fold", "left out")
def drops_remainder(n, k, rng):
    return rng.permutation(n)[: n // k * k].reshape(k, -1)


@wrong("k_fold", "differ by more than one")
def last_fold_takes_remainder(n, k, rng):
    return np.split(rng.permutation(n), np.arange(1, k) * (n // k))


@wrong("k_fold", "more than once")
def draws_each_fold(n, k, rng):
    return [rng.choice(n, n // k, replace=False) for _ in range(k)]


@wrong("k_fold", "only shuffles what is already chosen")
def shuffles_after_cutting(n, k, rng):
    return [rng.permutation(fold) for fold in np.array_split(np.arange(n), k)]


@right("stratified_folds")
def sorts_a_shuffle(y, k, rng):
    rows = sorted(rng.permutation(len(y)), key=lambda row: y[row])
    return [rows[start::k] for start in range(k)]


@right("stratified_folds")
def fills_smallest_fold(y, k, rng):
    folds = [[] for _ in range(k)]
    for row in np.lexsort((rng.random(len(y)), y)):
        min(folds, key=len).append(row)
    return folds


@wrong("stratified_folds", "spread unevenly")
def ignores_labels(y, k, rng):
    return np.array_split(rng.permutation(len(y)), k)


@wrong("stratified_folds", "pile up")
def restarts_each_class(y, k, rng):
    classes = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
    return [np.concatenate([rows[start::k] for rows in classes]) for start in range(k)]


@wrong("stratified_folds", "`rng` makes no difference to the result")
def only_sorts(y, k, rng):
    return [np.argsort(y)[start::k] for start in range(k)]


@wrong("stratified_folds", "whole class")
def assumes_two_classes(y, k, rng):
    rows = np.concatenate([rng.permutation(np.flatnonzero(y == label)) for label in (0, 1)])
    return [rows[start::k] for start in range(k)]


@wrong("stratified_folds", "labels, not row numbers")
def deals_labels(y, k, rng):
    return [np.sort(y)[start::k] for start in range(k)]


@wrong("stratified_folds", "within their class")
def shuffles_class_sizes(y, k, rng):
    rows = np.concatenate([rng.permutation(np.sum(y == label)) for label in np.unique(y)])
    return [rows[start::k] for start in range(k)]


@wrong("stratified_folds", "some rows are left out")
def drops_spare_rows(y, k, rng):
    classes = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
    return np.hstack([rows[: len(rows) // k * k].reshape(k, len(rows) // k) for rows in classes])


@wrong("stratified_folds", "floats")
def appends_to_empty_array(y, k, rng):
    rows = np.array([])
    for label in np.unique(y):
        rows = np.append(rows, rng.permutation(np.flatnonzero(y == label)))
    return [rows[start::k] for start in range(k)]


@right("cross_validate")
def deletes_fold(fit, score, setting, x, y, folds):
    models = [fit(setting, np.delete(x, fold, axis=0), np.delete(y, fold)) for fold in folds]
    return [score(model, x[fold], y[fold]) for model, fold in zip(models, folds)]


@right("cross_validate")
def lists_rows_backwards(fit, score, setting, x, y, folds):
    scores = np.zeros(len(folds))
    for index, fold in enumerate(folds):
        train = [row for row in reversed(range(len(y))) if row not in fold]
        scores[index] = score(fit(setting, x[train], y[train]), x[sorted(fold)], y[sorted(fold)])
    return scores


@wrong("cross_validate", "fitted on all the rows")
def fits_once(fit, score, setting, x, y, folds):
    model = fit(setting, x, y)
    return [score(model, x[fold], y[fold]) for fold in folds]


@wrong("cross_validate", "the fold is trained on")
def trains_on_fold(fit, score, setting, x, y, folds):
    return [score(fit(setting, x[f], y[f]), np.delete(x, f, 0), np.delete(y, f)) for f in folds]


@wrong("cross_validate", "from the other folds")
def joins_other_folds(fit, score, setting, x, y, folds):
    rests = [np.concatenate(folds[:i] + folds[i + 1 :]) for i in range(len(folds))]
    return [score(fit(setting, x[r], y[r]), x[f], y[f]) for r, f in zip(rests, folds)]


@wrong("cross_validate", "no longer match")
def deletes_without_axis(fit, score, setting, x, y, folds):
    return [score(fit(setting, np.delete(x, f), np.delete(y, f)), x[f], y[f]) for f in folds]


@wrong("cross_validate", "averaged")
def returns_mean(fit, score, setting, x, y, folds):
    models = [fit(setting, np.delete(x, fold, 0), np.delete(y, fold)) for fold in folds]
    return np.mean([score(model, x[fold], y[fold]) for model, fold in zip(models, folds)])


@wrong("cross_validate", "never come back")
def reuses_mask(fit, score, setting, x, y, folds):
    train, scores = np.ones(len(y), bool), []
    for fold in folds:
        train[fold] = False
        scores.append(score(fit(setting, x[train], y[train]), x[fold], y[fold]))
    return scores


@wrong("cross_validate", "as a mask")
def inverts_row_numbers(fit, score, setting, x, y, folds):
    return [score(fit(setting, x[~f], y[~f]), x[f], y[f]) for f in folds]


@wrong("cross_validate", "scored on the rows")
def scores_all_rows(fit, score, setting, x, y, folds):
    return [score(fit(setting, np.delete(x, f, 0), np.delete(y, f)), x, y) for f in folds]


@wrong("cross_validate", "`return` ends a loop early")
def returns_inside_loop(fit, score, setting, x, y, folds):
    for f in folds:
        return [score(fit(setting, np.delete(x, f, 0), np.delete(y, f)), x[f], y[f])]


@right("select_and_refit")
def max_with_key(validate, fit, settings, x, y):
    best = max(settings, key=lambda setting: validate(setting).mean())
    return best, validate(best).mean(), fit(best, x, y)


@right("select_and_refit")
def running_best(validate, fit, settings, x, y):
    best, best_score = None, -np.inf
    for setting in settings:
        scores = validate(setting)
        if sum(scores) / len(scores) > best_score:
            best, best_score = setting, sum(scores) / len(scores)
    return [best, best_score, fit(best, x, y)]


@wrong("select_and_refit", "the largest and the smallest are mixed up")
def minimises(validate, fit, settings, x, y):
    best = min(settings, key=lambda setting: validate(setting).mean())
    return best, validate(best).mean(), fit(best, x, y)


@wrong("select_and_refit", "one fold decides")
def best_single_fold(validate, fit, settings, x, y):
    best = max(settings, key=lambda setting: validate(setting).max())
    return best, validate(best).mean(), fit(best, x, y)


@wrong("select_and_refit", "last setting is refitted")
def refits_loop_variable(validate, fit, settings, x, y):
    means = []
    for setting in settings:
        means.append(validate(setting).mean())
    return settings[np.argmax(means)], max(means), fit(setting, x, y)


@wrong("select_and_refit", "starts from the wrong value")
def best_starts_at_zero(validate, fit, settings, x, y):
    best, best_score = settings[0], 0
    for setting in settings:
        if validate(setting).mean() > best_score:
            best, best_score = setting, validate(setting).mean()
    return best, best_score, fit(best, x, y)


@wrong("select_and_refit", "tie")
def last_of_a_sort(validate, fit, settings, x, y):
    best = sorted(settings, key=lambda setting: validate(setting).mean())[-1]
    return best, validate(best).mean(), fit(best, x, y)


@wrong("select_and_refit", "more than once")
def fits_every_setting(validate, fit, settings, x, y):
    trials = [(setting, validate(setting).mean(), fit(setting, x, y)) for setting in settings]
    return max(trials, key=lambda trial: trial[1])


@wrong("select_and_refit", "wrong kind")
def returns_position(validate, fit, settings, x, y):
    means = [validate(setting).mean() for setting in settings]
    best = np.argmax(means)
    return best, means[best], fit(settings[best], x, y)


@wrong("select_and_refit", "wrong order")
def score_first(validate, fit, settings, x, y):
    means = [validate(setting).mean() for setting in settings]
    best = np.argmax(means)
    return means[best], settings[best], fit(settings[best], x, y)


@wrong("select_and_refit", "winner's mean")
def returns_last_mean(validate, fit, settings, x, y):
    means = [validate(setting).mean() for setting in settings]
    best = np.argmax(means)
    return settings[best], means[-1], fit(settings[best], x, y)


@wrong("select_and_refit", "starts from the wrong value")
def nothing_beats_zero(validate, fit, settings, x, y):
    best, best_score = None, 0
    for setting in settings:
        if validate(setting).mean() > best_score:
            best, best_score = setting, validate(setting).mean()
    return best, best_score, fit(best, x, y)


@right("top_features")
def column_by_column(x, y, count):
    return sorted(range(x.shape[1]), key=lambda j: np.corrcoef(x[:, j], y)[0, 1])[-count:]


@right("top_features")
def gap_between_classes(x, y, count):
    gap = (x[y == 1].mean(axis=0) - x[y == 0].mean(axis=0)) / x.std(axis=0, ddof=1)
    return np.argpartition(gap, -count)[-count:]


@wrong("top_features", "lowest correlations")
def front_of_argsort(x, y, count):
    return np.argsort(np.corrcoef(y, x.T)[0, 1:])[:count]


@wrong("top_features", "sign is dropped")
def absolute_correlation(x, y, count):
    return np.argsort(np.abs(np.corrcoef(y, x.T)[0, 1:]))[-count:]


@wrong("top_features", "units")
def covariance(x, y, count):
    return np.argsort(y @ (x - x.mean(axis=0)))[-count:]


@wrong("top_features", "mean affects")
def uncentred(x, y, count):
    return np.argsort(y @ x / x.std(axis=0))[-count:]


@wrong("top_features", "not column numbers")
def returns_correlations(x, y, count):
    return np.sort(np.corrcoef(y, x.T)[0, 1:])[-count:]


@wrong("top_features", "columns themselves")
def returns_columns(x, y, count):
    return x[:, np.argsort(np.corrcoef(y, x.T)[0, 1:])[-count:]]


@right("corrected_t")
def shrinks_usual_t(differences, n_train, n_val):
    splits = len(differences)
    usual = differences.mean() / (differences.std(ddof=1) / splits**0.5)
    return usual / (1 + splits * n_val / n_train) ** 0.5


@right("corrected_t")
def plain_sums(differences, n_train, n_val):
    splits = len(differences)
    mean = sum(differences) / splits
    variance = sum((d - mean) ** 2 for d in differences) / (splits - 1)
    return mean / (variance / splits + variance * n_val / n_train) ** 0.5


@wrong("corrected_t", "uncorrected")
def usual_t(differences, n_train, n_val):
    return differences.mean() / np.sqrt(differences.var(ddof=1) / len(differences))


@wrong("corrected_t", "divides by J")
def population_variance(differences, n_train, n_val):
    factor = 1 / len(differences) + n_val / n_train
    return differences.mean() / np.sqrt(factor * differences.var())


@wrong("corrected_t", "does not ask for")
def share_of_all_rows(differences, n_train, n_val):
    factor = 1 / len(differences) + n_val / (n_train + n_val)
    return differences.mean() / np.sqrt(factor * differences.var(ddof=1))


@wrong("corrected_t", "lacks a power, a root")
def no_root(differences, n_train, n_val):
    factor = 1 / len(differences) + n_val / n_train
    return differences.mean() / (factor * differences.var(ddof=1))


@wrong("corrected_t", "is not grouped as the statement has it")
def no_bracket(differences, n_train, n_val):
    variance = differences.var(ddof=1)
    return differences.mean() / np.sqrt(1 / len(differences) + n_val / n_train * variance)


@wrong("corrected_t", "in place of J")
def one_split_fewer(differences, n_train, n_val):
    factor = 1 / (len(differences) - 1) + n_val / n_train
    return differences.mean() / np.sqrt(factor * differences.var(ddof=1))


@wrong("corrected_t", "similar function")
def deviation_under_the_root(differences, n_train, n_val):
    factor = 1 / len(differences) + n_val / n_train
    return differences.mean() / np.sqrt(factor * differences.std(ddof=1))


@wrong("holdout_split", "number of rows")
def tosses_a_coin_for_each_row(n, share, rng):
    mask = rng.random(n) < share
    return np.where(~mask)[0], np.where(mask)[0]


@wrong("top_features", "past the end")
def ranks_y_too(x, y, count):
    r = np.corrcoef(x.T, y)[-1]
    return np.argsort(r)[-count:]
