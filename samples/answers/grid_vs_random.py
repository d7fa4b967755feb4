import numpy as np

from samples.answers import right, wrong


@right("grid_search")
def knob_by_knob(objective, space):
    settings = [{}]
    for knob, values in space.items():
        settings = [setting | {knob: value} for setting in settings for value in values]
    return [(setting, objective(setting)) for setting in settings]


@right("grid_search")
def by_indices(objective, space):
    for index in np.ndindex(*map(len, space.values())):
        setting = {knob: space[knob][i] for knob, i in zip(space, index)}
        yield [setting, objective(setting)]


@wrong("grid_search", "side by side")
def zips_values(objective, space):
    settings = [dict(zip(space, values)) for values in zip(*space.values())]
    return [(setting, objective(setting)) for setting in settings]


@wrong("grid_search", "first knob changes fastest")
def first_knob_fastest(objective, space):
    settings = [{}]
    for knob, values in space.items():
        settings = [setting | {knob: value} for value in values for setting in settings]
    return [(setting, objective(setting)) for setting in settings]


@wrong("grid_search", "change afterwards")
def grid_in_one_dict(objective, space):
    import itertools

    setting, log = {}, []
    for values in itertools.product(*space.values()):
        setting.update(zip(space, values))
        log.append((setting, objective(setting)))
    return log


@wrong("grid_search", "missing from the log")
def drops_diverged(objective, space):
    import itertools

    settings = [dict(zip(space, values)) for values in itertools.product(*space.values())]
    log = [(setting, objective(setting)) for setting in settings]
    return [trial for trial in log if not np.isnan(trial[1])]


@wrong("grid_search", "not given a setting")
def product_without_star(objective, space):
    import itertools

    settings = [dict(zip(space, values)) for values in itertools.product(space.values())]
    return [(setting, objective(setting)) for setting in settings]


@wrong("grid_search", "back to front")
def score_first(objective, space):
    import itertools

    settings = [dict(zip(space, values)) for values in itertools.product(*space.values())]
    return [(objective(setting), setting) for setting in settings]


@wrong("grid_search", "missing from the log")
def drops_a_score_of_zero(objective, space):
    import itertools

    log = []
    for v in itertools.product(*space.values()):
        s = dict(zip(space, v))
        score = objective(s)
        if score:
            log.append((s, score))
    return log


@wrong("grid_search", "reordered")
def sorts_the_knobs(objective, space):
    settings = [{}]
    for knob in sorted(space):
        settings = [setting | {knob: value} for setting in settings for value in space[knob]]
    return [(setting, objective(setting)) for setting in settings]


@right("best_trial")
def numpy_nanargmax(log):
    return log[np.nanargmax([score for _, score in log])]


@right("best_trial")
def keeps_the_leader(log):
    leader = None
    for setting, score in log:
        if score == score and (leader is None or score > leader[1]):
            leader = [setting, score]
    if leader is None:
        raise ValueError("nothing finished")
    return leader


@wrong("best_trial", "diverged trial wins")
def plain_max(log):
    return max(log, key=lambda trial: trial[1])


@wrong("best_trial", "diverged trial wins")
def nan_as_zero(log):
    return log[np.argmax(np.nan_to_num([score for _, score in log]))]


@wrong("best_trial", "the largest and the smallest are mixed up")
def lowest(log):
    return log[np.nanargmin([score for _, score in log])]


@wrong("best_trial", "later trial")
def last_of_a_tie(log):
    return sorted((trial for trial in log if trial[1] == trial[1]), key=lambda t: t[1])[-1]


@wrong("best_trial", "shortened list")
def index_after_filtering(log):
    return log[np.argmax([score for _, score in log if not np.isnan(score)])]


@wrong("best_trial", "every trial diverged")
def always_a_winner(log):
    return max(log, key=lambda trial: -np.inf if np.isnan(trial[1]) else trial[1])


@wrong("best_trial", "NaN is looked for with `==`, `is` or `in`")
def nan_by_identity(log):
    import math

    return max((trial for trial in log if trial[1] is not math.nan), key=lambda t: t[1])


@wrong("best_trial", "negative scores")
def positive_only(log):
    return max((trial for trial in log if trial[1] > 0), key=lambda t: t[1])


@wrong("best_trial", "an error is returned, not raised")
def returns_the_error(log):
    finished = [trial for trial in log if not np.isnan(trial[1])]
    return max(finished, key=lambda t: t[1]) if finished else ValueError("all diverged")


@right("random_search")
def by_choice(objective, space, budget, rng):
    log = []
    while len(log) < budget:
        setting = {knob: rng.choice(space[knob]) for knob in reversed(space)}
        log.append((setting, objective(setting)))
    return log


@right("random_search")
def column_by_column(objective, space, budget, rng):
    columns = [rng.choice(values, size=budget) for values in space.values()]
    settings = [dict(zip(space, row)) for row in zip(*columns)]
    return zip(settings, map(objective, settings))


@wrong("random_search", "same setting")
def draws_once(objective, space, budget, rng):
    setting = {knob: rng.choice(values) for knob, values in space.items()}
    return [(setting, objective(setting)) for _ in range(budget)]


@wrong("random_search", "never drawn")
def misses_the_last(objective, space, budget, rng):
    draws = [{k: v[rng.integers(len(v) - 1)] for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "move together")
def one_draw_for_all(objective, space, budget, rng):
    draws = [{k: v[int(u * len(v))] for k, v in space.items()} for u in rng.random(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "do not come from `rng`")
def fresh_generator(objective, space, budget, rng):
    rng = np.random.default_rng()
    draws = [{k: rng.choice(v) for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "`rng` makes no difference to the result")
def own_seed(objective, space, budget, rng):
    rng = np.random.default_rng(0)
    draws = [{k: rng.choice(v) for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "not in the space")
def logs_positions(objective, space, budget, rng):
    draws = [{k: rng.integers(len(v)) for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "not the budget")
def one_trial_short(objective, space, budget, rng):
    draws = [{k: rng.choice(v) for k, v in space.items()} for _ in range(1, budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "not given a setting")
def arrays_of_one(objective, space, budget, rng):
    draws = [{k: rng.choice(v, 1) for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@wrong("random_search", "most of a long list")
def one_length_for_all(objective, space, budget, rng):
    n = min(map(len, space.values()))
    draws = [{k: v[rng.integers(n)] for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in draws]


@right("trials_needed")
def as_a_float(q, confidence):
    return np.ceil(np.log(1 - confidence) / np.log(1 - q))


@right("trials_needed")
def counts_up(q, confidence):
    n = 1
    while 1 - (1 - q) ** n < confidence:
        n += 1
    return n


@right("trials_needed")
def numpy_logs(q, confidence):
    return int(np.ceil(np.log1p(-confidence) / np.log1p(-q)))


@wrong("trials_needed", "a number is rounded in the wrong way")
def rounds_to_nearest(q, confidence):
    return round(np.log(1 - confidence) / np.log(1 - q))


@wrong("trials_needed", "are added")
def adds_chances(q, confidence):
    return int(np.ceil(confidence / q))


@wrong("trials_needed", "`q` stands in for the chance of a miss")
def log_of_q(q, confidence):
    return int(np.ceil(np.log(1 - confidence) / np.log(q)))


@wrong("trials_needed", "an exact fit gets one trial too many")
def floor_plus_one(q, confidence):
    return int(np.log(1 - confidence) / np.log(1 - q)) + 1


@wrong("trials_needed", "a ratio is upside down")
def upside_down(q, confidence):
    return int(np.ceil(np.log(1 - q) / np.log(1 - confidence)))


@right("best_so_far")
def running_leader(scores):
    best, curve = np.nan, []
    for score in scores:
        if np.isnan(best) or score > best:
            best = score
        curve.append(best)
    return curve


@right("best_so_far")
def through_minus_infinity(scores):
    curve = np.maximum.accumulate(np.where(np.isnan(scores), -np.inf, scores))
    return np.where(np.isinf(curve), np.nan, curve)


@wrong("best_so_far", "wipes out")
def nan_spreads(scores):
    return np.maximum.accumulate(scores)


@wrong("best_so_far", "made-up score")
def starts_from_zero(scores):
    return np.maximum.accumulate(np.nan_to_num(scores))


@wrong("best_so_far", "dropped")
def filters_first(scores):
    return np.maximum.accumulate([score for score in scores if not np.isnan(score)])


@wrong("best_so_far", "previous score")
def neighbours_only(scores):
    return np.fmax(scores, [scores[0], *scores[:-1]])


@wrong("best_so_far", "never leaves NaN")
def compares_with_nan(scores):
    return [max(np.nan, *scores[: i + 1]) for i in range(len(scores))]


@wrong("best_so_far", "a best of 0")
def zero_is_no_record(scores):
    out, record = [], None
    for x in scores:
        if not np.isnan(x) and (not record or x > record):
            record = x
        out.append(np.nan if record is None else record)
    return out


@wrong("best_so_far", "the result is of the wrong kind")
def last_entry_only(scores):
    return np.nanmax(scores)


@right("expected_improvement")
def vectorised(mean, std, best):
    import math

    z = (mean - best) / np.where(std > 0, std, 1)
    below = np.vectorize(math.erfc)(-z / np.sqrt(2)) / 2
    unsure = std * (z * below + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
    return np.where(std > 0, unsure, np.maximum(mean - best, 0))


@right("expected_improvement")
def with_a_tiny_floor(mean, std, best):
    from statistics import NormalDist

    unit, spread = NormalDist(), np.maximum(std, 1e-9)
    return [s * (z * unit.cdf(z) + unit.pdf(z)) for z, s in zip((mean - best) / spread, spread)]


@wrong("expected_improvement", "lower scores")
def for_a_loss(mean, std, best):
    from statistics import NormalDist

    unit = NormalDist()
    return [s * (z * unit.cdf(z) + unit.pdf(z)) for z, s in zip((best - mean) / std, std)]


@wrong("expected_improvement", "chance of improving")
def probability_only(mean, std, best):
    from statistics import NormalDist

    return [NormalDist().cdf(z) for z in (mean - best) / std]


@wrong("expected_improvement", "`erf` is used")
def bare_erf(mean, std, best):
    import math

    z = (mean - best) / std
    return std * (z * np.vectorize(math.erf)(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


@wrong("expected_improvement", "0 divided by 0")
def no_guard(mean, std, best):
    from statistics import NormalDist

    unit, z = NormalDist(), (mean - best) / std
    return [(m - best) * unit.cdf(t) + s * unit.pdf(t) for m, s, t in zip(mean, std, z)]


@wrong("expected_improvement", "sure gain")
def zero_when_certain(mean, std, best):
    from statistics import NormalDist

    unit, z = NormalDist(), (mean - best) / std
    return [s * (t * unit.cdf(t) + unit.pdf(t)) if s else 0.0 for s, t in zip(std, z)]


@wrong("expected_improvement", "sign is wrong, or a difference is back to front")
def z_backwards(mean, std, best):
    from statistics import NormalDist

    unit, z = NormalDist(), (best - mean) / std
    return [(m - best) * unit.cdf(t) + s * unit.pdf(t) for m, s, t in zip(mean, std, z)]


@wrong("expected_improvement", "unscaled")
def erf_without_root_two(mean, std, best):
    import math

    z = (mean - best) / std
    below = (1 + np.vectorize(math.erf)(z)) / 2
    return std * (z * below + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


@wrong("expected_improvement", "is not grouped as the statement has it")
def squares_the_minus(mean, std, best):
    from statistics import NormalDist

    z = (mean - best) / std
    below = np.vectorize(NormalDist().cdf)(z)
    return std * (z * below + np.exp((-z) ** 2 / 2) / np.sqrt(2 * np.pi))


@wrong("expected_improvement", "too tall")
def pi_outside_the_root(mean, std, best):
    from statistics import NormalDist

    z = (mean - best) / std
    below = np.vectorize(NormalDist().cdf)(z)
    return std * (z * below + np.exp(-z * z / 2) / np.sqrt(2) * np.pi)


@wrong("expected_improvement", "treated alike")
def one_guard_for_all(mean, std, best):
    from statistics import NormalDist

    if (std == 0).any():
        return np.maximum(mean - best, 0)
    unit = NormalDist()
    return [s * (z * unit.cdf(z) + unit.pdf(z)) for z, s in zip((mean - best) / std, std)]


@right("successive_halving")
def by_recursion(objective, settings, epochs):
    if len(settings) == 1:
        return settings[0]
    order = np.argsort([-objective(setting, epochs) for setting in settings])
    kept = order[: len(settings) - len(settings) // 2]
    return by_recursion(objective, [settings[i] for i in sorted(kept)], 2 * epochs)


@right("successive_halving")
def drops_the_worst(objective, settings, epochs):
    left = list(settings)
    while left[1:]:
        left.sort(key=lambda setting: np.nan_to_num(objective(setting, epochs), nan=-np.inf))
        left, epochs = left[len(left) // 2 :], epochs + epochs
    return left[0]


@wrong("successive_halving", "worse half")
def keeps_the_worst(objective, settings, epochs):
    while len(settings) > 1:
        settings = sorted(settings, key=lambda s: objective(s, epochs))[: (len(settings) + 1) // 2]
        epochs *= 2
    return settings[0]


@wrong("successive_halving", "never grow")
def same_epochs(objective, settings, epochs):
    while len(settings) > 1:
        settings = sorted(settings, key=lambda s: objective(s, epochs))[len(settings) // 2 :]
    return settings[0]


@wrong("successive_halving", "rounded down")
def rounds_down(objective, settings, epochs):
    while len(settings) > 1:
        settings = sorted(settings, key=lambda s: -objective(s, epochs))[: len(settings) // 2]
        epochs *= 2
    return settings[0]


@wrong("successive_halving", "diverged setting survives")
def nan_sorts_to_the_top(objective, settings, epochs):
    while len(settings) > 1:
        order = np.argsort([objective(setting, epochs) for setting in settings])
        settings, epochs = [settings[i] for i in order[len(order) // 2 :]], epochs * 2
    return settings[0]


@wrong("successive_halving", "diverged setting survives")
def nan_left_to_sorted(objective, settings, epochs):
    while len(settings) > 1:
        settings = sorted(settings, key=lambda s: objective(s, epochs))[len(settings) // 2 :]
        epochs *= 2
    return settings[0]


@wrong("successive_halving", "the result is of the wrong kind")
def returns_the_list(objective, settings, epochs):
    while len(settings) > 1:
        settings = sorted(settings, key=lambda s: objective(s, epochs))[len(settings) // 2 :]
        epochs *= 2
    return settings


@wrong("successive_halving", "never ends")
def until_none_is_left(objective, settings, epochs):
    while settings:
        settings = sorted(settings, key=lambda s: objective(s, epochs))[len(settings) // 2 :]
        epochs *= 2
    return settings[0]


@wrong("trials_needed", "never 1")
def counts_from_two(q, confidence):
    n = 2
    while 1 - (1 - q) ** n < confidence:
        n += 1
    return n


@wrong("trials_needed", "nothing is returned")
def gives_up_at_a_thousand(q, confidence):
    for n in range(1, 1000):
        if 1 - (1 - q) ** n >= confidence:
            return n


@wrong("random_search", "equal chances")
def rounds_a_uniform_position(objective, space, budget, rng):
    log = []
    for _ in range(budget):
        s = {k: v[round(rng.uniform(0, len(v) - 1))] for k, v in space.items()}
        log.append((s, objective(s)))
    return log


@wrong("random_search", "past the end")
def takes_every_list_to_have_three(objective, space, budget, rng):
    log = []
    for _ in range(budget):
        s = {k: space[k][rng.integers(3)] for k in space}
        log.append((s, objective(s)))
    return log
