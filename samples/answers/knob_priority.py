import numpy as np

from samples.answers import right, wrong


@right("grid_size")
def numpy_product(space):
    return np.prod([len(space[knob]) for knob in space])


@right("grid_size")
def by_recursion(space):
    if not space:
        return 1
    first, *rest = space
    return len(space[first]) * by_recursion({knob: space[knob] for knob in rest})


@wrong("grid_size", "are added")
def adds_counts(space):
    return sum(len(values) for values in space.values())


@wrong("grid_size", "names are measured")
def loops_over_keys(space):
    return np.prod([len(values) for values in space])


@wrong("grid_size", "every knob gets the same count")
def power_of_first(space):
    return len(next(iter(space.values()))) ** len(space)


@wrong("grid_size", "so far, or a total, starts from the wrong value")
def product_from_zero(space):
    size = 0
    for values in space.values():
        size *= len(values)
    return size


@wrong("grid_size", "`return` ends a loop early")
def first_knob_only(space):
    for values in space.values():
        return len(values)


@wrong("grid_size", "a float")
def float_product(space):
    return np.prod([len(values) for values in space.values()], dtype=float)


@right("vary_one")
def copy_and_set(default, knob, values):
    settings = []
    for value in values:
        setting = default.copy()
        setting[knob] = value
        settings.append(setting)
    return settings


@right("vary_one")
def merged_tuple(default, knob, values):
    return tuple(default | {knob: value} for value in values)


@wrong("vary_one", "same dict")
def one_copy(default, knob, values):
    setting, settings = dict(default), []
    for value in values:
        setting[knob] = value
        settings.append(setting)
    return settings


@wrong("vary_one", "changed in place")
def edits_default(default, knob, values):
    settings = []
    for value in values:
        default[knob] = value
        settings.append(dict(default))
    return settings


@wrong("vary_one", "dropped")
def knob_alone(default, knob, values):
    return [{knob: value} for value in values]


@wrong("vary_one", "an argument is never used")
def keyword_key(default, knob, values):
    return [dict(default, knob=value) for value in values]


@wrong("vary_one", "returns None")
def keeps_what_update_returns(default, knob, values):
    return [dict(default).update({knob: value}) for value in values]


@wrong("vary_one", "`return` ends a loop early")
def returns_in_loop(default, knob, values):
    for value in values:
        return [default | {knob: value}]


@right("main_effect")
def by_slices(scores, axis):
    return [part.mean() - scores.mean() for part in np.moveaxis(scores, axis, 0)]


@right("main_effect")
def by_flattening(scores, axis):
    means = scores.swapaxes(0, axis).reshape(scores.shape[axis], -1).mean(axis=1)
    return means - means.mean()


@wrong("main_effect", "own axis")
def averages_own_axis(scores, axis):
    return scores.mean(axis=axis) - scores.mean()


@wrong("main_effect", "not effects")
def keeps_grand_mean(scores, axis):
    return scores.mean(axis=tuple(i for i in range(scores.ndim) if i != axis))


@wrong("main_effect", "only one of the other axes")
def two_axes_only(scores, axis):
    return scores.mean(axis=1 - axis) - scores.mean()


@wrong("main_effect", "rows and columns are mixed up")
def keeps_dims(scores, axis):
    others = tuple(i for i in range(scores.ndim) if i != axis)
    return scores.mean(axis=others, keepdims=True) - scores.mean()


@wrong("main_effect", "reshaping mixes")
def reshapes_without_moving(scores, axis):
    return scores.reshape(scores.shape[axis], -1).mean(axis=1) - scores.mean()


@right("variance_share")
def mean_squares(effect, scores):
    total = ((scores - scores.mean()) ** 2).mean()
    return float((effect**2).mean() / total) if total > 0 else 0


@right("variance_share")
def squared_deviations(effect, scores):
    return 0.0 if np.allclose(scores, scores.flat[0]) else (effect.std() / scores.std()) ** 2


@wrong("variance_share", "standard deviations")
def ratio_of_deviations(effect, scores):
    return effect.std() / scores.std()


@wrong("variance_share", "n - 1")
def sample_variances(effect, scores):
    return effect.var(ddof=1) / scores.var(ddof=1)


@wrong("variance_share", "0 divided by 0")
def no_guard(effect, scores):
    return effect.var() / scores.var()


@right("interaction")
def centred_twice(scores):
    by_column = scores - scores.mean(axis=0)
    return (by_column.T - by_column.mean(axis=1)).T


@right("interaction")
def cell_by_cell(scores):
    return [
        [row[j] - row.mean() - scores[:, j].mean() + scores.mean() for j in range(len(row))]
        for row in scores
    ]


@wrong("interaction", "taken off twice")
def row_and_column_means(scores):
    return scores - scores.mean(axis=1, keepdims=True) - scores.mean(axis=0)


@wrong("interaction", "rows and columns")
def misaligned_rows(scores):
    return scores - scores.mean(axis=1) - scores.mean(axis=0) + scores.mean()


@wrong("interaction", "left in")
def effects_only(scores):
    centred = scores - scores.mean()
    return scores - centred.mean(axis=1, keepdims=True) - centred.mean(axis=0)


@wrong("interaction", "swapped")
def swapped_axes(scores):
    return scores - scores.mean(axis=0)[:, None] - scores.mean(axis=1) + scores.mean()


@wrong("interaction", "only one knob")
def rows_only(scores):
    return scores - scores.mean(axis=1, keepdims=True)


@right("staged_search")
def tracks_best(objective, start, plan, budget):
    best, best_score = dict(start), objective(start)
    log = [(best, best_score)]
    for knob in plan:
        for value in plan[knob]:
            if len(log) == budget:
                return log
            if best | {knob: value} in [setting for setting, _ in log]:
                continue
            log.append((best | {knob: value}, objective(best | {knob: value})))
            if log[-1][1] > best_score:
                best, best_score = log[-1]
    return log


@right("staged_search")
def whole_stages(objective, start, plan, budget):
    settings, scores = [start], [objective(start)]
    for knob, values in plan.items():
        base = settings[int(np.argmax(scores))]
        stage = [{**base, knob: value} for value in values if value != base[knob]]
        for setting in stage[: budget - len(settings)]:
            settings.append(setting)
            scores.append(objective(setting))
    return zip(settings, scores)


@wrong("staged_search", "last value")
def keeps_last(objective, start, plan, budget):
    log = [(start, objective(start))]
    for knob, values in plan.items():
        for value in values:
            setting = {**log[-1][0], knob: value}
            log.append((setting, objective(setting)))
    return log


@wrong("staged_search", "overspent")
def budget_checked_per_stage(objective, start, plan, budget):
    log = [(start, objective(start))]
    for knob, values in plan.items():
        if len(log) < budget:
            best = max(log, key=lambda trial: trial[1])[0]
            log += [(best | {knob: v}, objective(best | {knob: v})) for v in values]
    return log


@wrong("staged_search", "tried twice")
def repeats_trials(objective, start, plan, budget):
    log = [(start, objective(start))]
    for knob, values in plan.items():
        for value in values[: budget - len(log)]:
            setting = max(log, key=lambda trial: trial[1])[0] | {knob: value}
            log.append((setting, objective(setting)))
    return log


@wrong("staged_search", "more than once")
def scores_again_to_compare(objective, start, plan, budget):
    log, best = [(start, objective(start))], start
    for knob, values in plan.items():
        for value in values:
            setting = best | {knob: value}
            if len(log) < budget and setting not in [tried for tried, _ in log]:
                log.append((setting, objective(setting)))
                best = max(best, setting, key=objective)
    return log


@wrong("staged_search", "`break` and `continue`")
def breaks_at_a_repeat(objective, start, plan, budget):
    log = [(start, objective(start))]
    for knob, values in plan.items():
        for value in values:
            setting = max(log, key=lambda trial: trial[1])[0] | {knob: value}
            if len(log) == budget or setting in [tried for tried, _ in log]:
                break
            log.append((setting, objective(setting)))
    return log


@wrong("staged_search", "not the one to beat")
def best_starts_at_zero(objective, start, plan, budget):
    log, best, best_score = [(start, objective(start))], start, 0
    for knob, values in plan.items():
        for value in values:
            setting = best | {knob: value}
            if len(log) < budget and setting not in [tried for tried, _ in log]:
                log.append((setting, objective(setting)))
                if log[-1][1] > best_score:
                    best, best_score = log[-1]
    return log


@wrong("variance_share", "a sum and a mean")
def effect_not_averaged(effect, scores):
    if scores.max() == scores.min():
        return 0
    return np.sum(effect**2) / np.var(scores)


@wrong("variance_share", "equal rows")
def tests_for_equal_rows(effect, scores):
    if np.all(scores == scores[0]):
        return 0
    return np.var(effect) / np.var(scores)


@wrong("interaction", "being overwritten")
def means_of_the_array_being_filled(scores):
    g = scores.mean()
    out = scores.copy()
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = out[i, j] - out[i].mean() - out[:, j].mean() + g
    return out
