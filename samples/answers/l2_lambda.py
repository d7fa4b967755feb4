import numpy as np

from samples.answers import right, wrong


@right("penalised_loss")
def row_by_row(x, y, w, b, lam):
    errors = [sum(row * w) + b - target for row, target in zip(x, y)]
    return sum(e * e for e in errors) / len(y) + lam * sum(v * v for v in w)


@right("penalised_loss")
def by_norms(x, y, w, b, lam):
    return np.linalg.norm(y - b - x.dot(w)) ** 2 / len(x) + lam * np.linalg.norm(w) ** 2


@wrong("penalised_loss", "intercept is penalised")
def charges_for_intercept(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * (w @ w + b**2)


@wrong("penalised_loss", "lam / n")
def averages_everything(x, y, w, b, lam):
    return (np.sum((x @ w + b - y) ** 2) + lam * w @ w) / len(y)


@wrong("penalised_loss", "summed")
def sums_errors(x, y, w, b, lam):
    return np.sum((x @ w + b - y) ** 2) + lam * w @ w


@wrong("penalised_loss", "halved")
def half_penalty(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam / 2 * w @ w


@wrong("penalised_loss", "L1")
def absolute_weights(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * np.abs(w).sum()


@wrong("penalised_loss", "lacks a power")
def unsquared_norm(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * np.linalg.norm(w)


@wrong("penalised_loss", "a sum and a mean")
def mean_penalty(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * np.mean(w**2)


@wrong("penalised_loss", "inside a call")
def square_of_sum(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * w.sum() ** 2


@wrong("penalised_loss", "not added up")
def penalty_per_weight(x, y, w, b, lam):
    return np.mean((x @ w + b - y) ** 2) + lam * w**2


@wrong("penalised_loss", "never used")
def loss_without_intercept(x, y, w, b, lam):
    return np.mean((x @ w - y) ** 2) + lam * w @ w


@right("penalised_gradient")
def column_by_column(x, y, w, b, lam):
    residuals = y - x @ w - b
    slopes = [2 * lam * w[j] - 2 * np.mean(residuals * x[:, j]) for j in range(len(w))]
    return [slopes, -2 * residuals.mean()]


@right("penalised_gradient")
def with_column_of_ones(x, y, w, b, lam):
    design = np.column_stack([x, np.ones(len(x))])
    slopes = 2 * (design @ np.append(w, b) - y) @ design / len(x) + 2 * lam * np.append(w, 0)
    return slopes[:-1], slopes[-1]


@wrong("penalised_gradient", "factor of 2")
def half_pull(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y) + lam * w, 2 * errors.mean()


@wrong("penalised_gradient", "factor of 2")
def half_intercept_slope(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y) + 2 * lam * w, errors.mean()


@wrong("penalised_gradient", "intercept is penalised")
def pulls_intercept(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y) + 2 * lam * w, 2 * errors.mean() + 2 * lam * b


@wrong("penalised_gradient", "lam / n")
def pull_over_n(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * (x.T @ errors + lam * w) / len(y), 2 * errors.mean()


@wrong("penalised_gradient", "summed")
def summed_slopes(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors + 2 * lam * w, 2 * errors.sum()


@wrong("penalised_gradient", "never used")
def no_pull(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y), 2 * errors.mean()


@wrong("penalised_gradient", "sign")
def target_minus_prediction(x, y, w, b, lam):
    errors = y - x @ w - b
    return 2 * x.T @ errors / len(y) + 2 * lam * w, 2 * errors.mean()


@wrong("penalised_gradient", "leave out b")
def slope_without_intercept(x, y, w, b, lam):
    errors = x @ w - y
    return 2 * x.T @ errors / len(y) + 2 * lam * w, 2 * errors.mean()


@wrong("penalised_gradient", "same pull")
def summed_pull(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y) + 2 * lam * w.sum(), 2 * errors.mean()


@wrong("penalised_gradient", "summed")
def summed_intercept_slope(x, y, w, b, lam):
    errors = x @ w + b - y
    return 2 * x.T @ errors / len(y) + 2 * lam * w, 2 * errors.sum()


@right("ridge_fit")
def free_column_of_ones(x, y, lam):
    n, d = x.shape
    design = np.column_stack([np.ones(n), x])
    found = np.linalg.inv(design.T @ design + np.diag([0] + [n * lam] * d)) @ design.T @ y
    return found[1:], found[0]


@right("ridge_fit")
def by_singular_values(x, y, lam):
    u, s, vt = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    w = vt.T @ (s / (s**2 + len(y) * lam) * (u.T @ y))
    return list(w), np.mean(y - x @ w)


@wrong("ridge_fit", "intercept is penalised")
def penalised_column_of_ones(x, y, lam):
    n, d = x.shape
    design = np.column_stack([x, np.ones(n)])
    found = np.linalg.solve(design.T @ design / n + lam * np.eye(d + 1), design.T @ y / n)
    return found[:-1], found[-1]


@wrong("ridge_fit", "lam / n")
def lam_as_alpha(x, y, lam):
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + lam * np.eye(x.shape[1]), centred.T @ y)
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "factor of 2")
def doubled_lam(x, y, lam):
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + 2 * len(y) * lam * np.eye(x.shape[1]), centred.T @ y)
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "not centred")
def raw_features(x, y, lam):
    w = np.linalg.solve(x.T @ x + len(y) * lam * np.eye(x.shape[1]), x.T @ (y - y.mean()))
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "just the mean of y")
def mean_as_intercept(x, y, lam):
    x = x - x.mean(axis=0)
    return np.linalg.solve(x.T @ x + len(y) * lam * np.eye(x.shape[1]), x.T @ y), y.mean()


@wrong("ridge_fit", "every entry")
def no_identity(x, y, lam):
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + len(y) * lam, centred.T @ y)
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "not centred")
def nothing_centred(x, y, lam):
    w = np.linalg.solve(x.T @ x + len(y) * lam * np.eye(x.shape[1]), x.T @ y)
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "one side")
def divides_left_side(x, y, lam):
    centred = x - x.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred / len(y) + lam * np.eye(x.shape[1]), centred.T @ y)
    return w, np.mean(y - x @ w)


@wrong("ridge_fit", "wrong axis")
def mean_without_axis(x, y, lam):
    centred = x - x.mean()
    matrix = centred.T @ centred + len(y) * lam * np.eye(x.shape[1])
    w = np.linalg.solve(matrix, centred.T @ (y - y.mean()))
    return w, np.mean(y - x @ w)


@right("cv_losses")
def folds_outside(fit, x, y, folds, lams):
    total = np.zeros(len(lams))
    for fold in folds:
        held = np.isin(np.arange(len(y)), fold)
        for index, lam in enumerate(lams):
            w, b = fit(x[~held], y[~held], lam)
            total[index] += np.mean((y[held] - x[held] @ w - b) ** 2)
    return total / len(folds)


@right("cv_losses")
def joins_other_folds(fit, x, y, folds, lams):
    def loss(k, lam):
        rest = np.concatenate(folds[:k] + folds[k + 1 :])
        w, b = fit(x[rest], y[rest], lam)
        return np.square(x @ w + b - y)[folds[k]].mean()

    return [sum(loss(k, lam) for k in range(len(folds))) / len(folds) for lam in lams]


@wrong("cv_losses", "penalty is left in")
def validates_with_penalty(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
        return np.mean((x[fold] @ w + b - y[fold]) ** 2) + lam * w @ w

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "rows that judge it")
def fits_once(fit, x, y, folds, lams):
    fits = [fit(x, y, lam) for lam in lams]
    return [np.mean([np.mean((x[f] @ w + b - y[f]) ** 2) for f in folds]) for w, b in fits]


@wrong("cv_losses", "held-out fold")
def fits_on_fold(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(x[fold], y[fold], lam)
        return np.mean(np.delete(x @ w + b - y, fold) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "summed")
def sums_folds(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
        return np.mean((x[fold] @ w + b - y[fold]) ** 2)

    return [sum(loss(fold, lam) for fold in folds) for lam in lams]


@wrong("cv_losses", "last fold")
def overwrites_loss(fit, x, y, folds, lams):
    losses = np.zeros(len(lams))
    for index, lam in enumerate(lams):
        for fold in folds:
            w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
            losses[index] = np.mean((x[fold] @ w + b - y[fold]) ** 2)
    return losses


@wrong("cv_losses", "rows are averaged")
def pools_rows(fit, x, y, folds, lams):
    def squares(fold, lam):
        w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
        return np.sum((x[fold] @ w + b - y[fold]) ** 2)

    return [sum(squares(fold, lam) for fold in folds) / len(y) for lam in lams]


@wrong("cv_losses", "never called")
def own_model(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = np.linalg.lstsq(np.delete(x, fold, axis=0), np.delete(y, fold))[0], 0.0
        return np.mean((x[fold] @ w + b - y[fold]) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "flattened")
def deletes_without_axis(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(np.delete(x, fold), np.delete(y, fold), lam)
        return np.mean((x[fold] @ w + b - y[fold]) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "negated")
def flips_row_numbers(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(x[~fold], y[~fold], lam)
        return np.mean((x[fold] @ w + b - y[fold]) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "training rows")
def scores_training_rows(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
        return np.mean(np.delete(x @ w + b - y, fold) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "leave out b")
def predicts_without_intercept(fit, x, y, folds, lams):
    def loss(fold, lam):
        w, _ = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
        return np.mean((x[fold] @ w - y[fold]) ** 2)

    return [np.mean([loss(fold, lam) for fold in folds]) for lam in lams]


@wrong("cv_losses", "not reset")
def list_never_emptied(fit, x, y, folds, lams):
    means, losses = [], []
    for lam in lams:
        for fold in folds:
            w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
            losses.append(np.mean((x[fold] @ w + b - y[fold]) ** 2))
        means.append(np.mean(losses))
    return means


@wrong("cv_losses", "`return` ends a loop early")
def returns_inside_loop(fit, x, y, folds, lams):
    for lam in lams:
        losses = []
        for fold in folds:
            w, b = fit(np.delete(x, fold, axis=0), np.delete(y, fold), lam)
            losses.append(np.mean((x[fold] @ w + b - y[fold]) ** 2))
        return [np.mean(losses)]


@right("early_stop")
def with_counter(val_losses, patience):
    lowest, waited = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        waited += 1
        if loss < lowest:
            lowest, best, waited = loss, epoch, 0
        if waited == patience:
            break
    return best, epoch


@right("early_stop")
def by_prefixes(val_losses, patience):
    pairs = [(np.argmin(val_losses[: last + 1]), last) for last in range(len(val_losses))]
    return next((pair for pair in pairs if pair[1] - pair[0] >= patience), pairs[-1])


@wrong("early_stop", "last epoch is returned")
def keeps_last_epoch(val_losses, patience):
    for epoch in range(len(val_losses)):
        if epoch - np.argmin(val_losses[: epoch + 1]) >= patience:
            break
    return epoch, epoch


@wrong("early_stop", "after the stopping epoch")
def sees_the_future(val_losses, patience):
    best = np.argmin(val_losses)
    return best, min(best + patience, len(val_losses) - 1)


@wrong("early_stop", "does not restart")
def counter_never_reset(val_losses, patience):
    best = waited = 0
    for epoch in range(1, len(val_losses)):
        if val_losses[epoch] < val_losses[best]:
            best = epoch
        else:
            waited += 1
        if waited == patience:
            break
    return best, epoch


@wrong("early_stop", "the one before")
def compares_neighbours(val_losses, patience):
    waited = 0
    for epoch in range(1, len(val_losses)):
        waited = 0 if val_losses[epoch] < val_losses[epoch - 1] else waited + 1
        if waited == patience:
            break
    return np.argmin(val_losses[: epoch + 1]), epoch


@wrong("early_stop", "off by one")
def waits_too_long(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.argmin(val_losses[: epoch + 1])
        if epoch - best > patience:
            break
    return best, epoch


@wrong("early_stop", "counted from 1")
def first_epoch_is_one(val_losses, patience):
    for epoch in range(1, len(val_losses) + 1):
        best = np.argmin(val_losses[:epoch]) + 1
        if epoch - best == patience:
            break
    return best, epoch


@wrong("early_stop", "values fall on the wrong side of a comparison")
def ties_improve(val_losses, patience):
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss <= val_losses[best]:
            best = epoch
        if epoch - best == patience:
            break
    return best, epoch


@wrong("early_stop", "not its epoch")
def returns_loss(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.argmin(val_losses[: epoch + 1])
        if epoch - best == patience:
            break
    return val_losses[best], epoch


@wrong("early_stop", "two things are in the wrong order")
def last_then_best(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.argmin(val_losses[: epoch + 1])
        if epoch - best == patience:
            break
    return epoch, best


@wrong("early_stop", "a count or a constant is off by one")
def length_as_last(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.argmin(val_losses[: epoch + 1])
        if epoch - best == patience:
            return best, epoch
    return best, len(val_losses)


@wrong("early_stop", "one variable is used in place of another")
def keeps_final_epoch(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.argmin(val_losses[: epoch + 1])
        if epoch - best == patience:
            return best, epoch
    return epoch, epoch


@wrong("early_stop", "no epoch counts as an improvement")
def first_epoch_against_itself(val_losses, patience):
    best = waited = 0
    for epoch, loss in enumerate(val_losses):
        waited += 1
        if loss < val_losses[best]:
            best, waited = epoch, 0
        if waited == patience:
            break
    return best, epoch


@right("decay_step")
def shrinks_first(w, gradient, scale, learning_rate, lam, decoupled):
    kept = 1 - 2 * learning_rate * lam / (1 if decoupled else scale)
    return kept * w - learning_rate * gradient / scale


@right("decay_step")
def weight_by_weight(w, gradient, scale, learning_rate, lam, decoupled):
    return [
        v - learning_rate * (g + 2 * lam * v * (s if decoupled else 1)) / s
        for v, g, s in zip(w, gradient, scale)
    ]


@wrong("decay_step", "factor of 2")
def pull_without_two(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient / scale + lam * w / (1 if decoupled else scale))


@wrong("decay_step", "escapes the scaling")
def always_decoupled(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient / scale + 2 * lam * w)


@wrong("decay_step", "scaled too")
def never_decoupled(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient + 2 * lam * w) / scale


@wrong("decay_step", "ignores the learning rate")
def decay_without_rate(w, gradient, scale, learning_rate, lam, decoupled):
    if decoupled:
        return w - learning_rate * gradient / scale - 2 * lam * w
    return w - learning_rate * (gradient + 2 * lam * w) / scale


@wrong("decay_step", "after the step")
def shrinks_afterwards(w, gradient, scale, learning_rate, lam, decoupled):
    if decoupled:
        return (w - learning_rate * gradient / scale) * (1 - 2 * learning_rate * lam)
    return w - learning_rate * (gradient + 2 * lam * w) / scale


@wrong("decay_step", "swapped")
def cases_swapped(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient / scale + 2 * lam * w / (scale if decoupled else 1))


@wrong("decay_step", "not divided")
def raw_gradient(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient + 2 * lam * w / (1 if decoupled else scale))


@wrong("decay_step", "sign")
def pull_pushes(w, gradient, scale, learning_rate, lam, decoupled):
    return w - learning_rate * (gradient / scale - 2 * lam * w / (1 if decoupled else scale))


@wrong("decay_step", "step is returned")
def step_alone(w, gradient, scale, learning_rate, lam, decoupled):
    return learning_rate * (gradient / scale + 2 * lam * w / (1 if decoupled else scale))


@wrong("penalised_gradient", "over the weights")
def averages_over_the_weights(x, y, w, b, lam):
    e = x @ w + b - y
    gw = 2 * np.mean(x.T @ e) + 2 * lam * w
    return gw, 2 * np.mean(e)


@wrong("early_stop", "after the stopping epoch")
def reads_past_the_stop(val_losses, patience):
    best = 0
    for i, v in enumerate(val_losses):
        if v < val_losses[best]:
            best = i
        if i - best >= patience:
            break
    return int(np.argmin(val_losses)), i


@wrong("penalised_loss", "not grouped")
def intercept_inside_the_sum(x, y, w, b, lam):
    t = 0
    for r, v in zip(x, y):
        t += (np.sum(r * w + b) - v) ** 2
    return t / len(y) + lam * w @ w
