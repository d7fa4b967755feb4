import numpy as np

from samples.answers import right, wrong


@right("run_seeds")
def copy_and_set(objective, base, sources, seeds):
    log = []
    for seed in seeds:
        setting = base.copy()
        for source in sources:
            setting[source] = seed
        log.append([setting, objective(setting)])
    return log


@right("run_seeds")
def settings_first(objective, base, sources, seeds):
    settings = [{**base, **{source: seed for source in sources}} for seed in seeds]
    return zip(settings, map(objective, settings))


@wrong("run_seeds", "this is not a log")
def scores_alone(objective, base, sources, seeds):
    return [objective(base | dict.fromkeys(sources, seed)) for seed in seeds]


@wrong("run_seeds", "logged settings change afterwards")
def one_copy(objective, base, sources, seeds):
    setting, log = dict(base), []
    for seed in seeds:
        setting.update(dict.fromkeys(sources, seed))
        log.append((setting, objective(setting)))
    return log


@wrong("run_seeds", "never changes")
def base_wins(objective, base, sources, seeds):
    settings = [dict.fromkeys(sources, seed) | base for seed in seeds]
    return [(setting, objective(setting)) for setting in settings]


@wrong("run_seeds", "position")
def counts_from_zero(objective, base, sources, seeds):
    settings = [base | dict.fromkeys(sources, seed) for seed in range(len(seeds))]
    return [(setting, objective(setting)) for setting in settings]


@wrong("run_seeds", "its own trial")
def one_source_a_trial(objective, base, sources, seeds):
    settings = [base | {source: seed} for seed in seeds for source in sources]
    return [(setting, objective(setting)) for setting in settings]


@wrong("run_seeds", "more than once")
def trains_twice(objective, base, sources, seeds):
    settings = [base | dict.fromkeys(sources, seed) for seed in seeds]
    return [(setting, objective(setting)) for setting in settings if objective(setting) > 0]


@wrong("run_seeds", "`base` is scored")
def scores_base(objective, base, sources, seeds):
    return [(base | dict.fromkeys(sources, seed), objective(base)) for seed in seeds]


@wrong("run_seeds", "`return` ends a loop early")
def returns_in_the_loop(objective, base, sources, seeds):
    for seed in seeds:
        setting = base | dict.fromkeys(sources, seed)
        return [(setting, objective(setting))]


@right("summarise")
def by_hand(scores):
    n = len(scores)
    mean = sum(scores) / n
    variance = sum((score - mean) ** 2 for score in scores) / (n - 1)
    return [mean, variance**0.5, (variance / n) ** 0.5]


@right("summarise")
def rescaled(scores):
    error = np.std(scores) / np.sqrt(scores.size - 1)
    return np.array([np.mean(scores), error * np.sqrt(scores.size), error])


@wrong("summarise", "divides by n, not")
def numpy_default(scores):
    return scores.mean(), scores.std(), scores.std() / np.sqrt(len(scores))


@wrong("summarise", "variance")
def no_root(scores):
    return scores.mean(), scores.var(ddof=1), scores.var(ddof=1) / len(scores)


@wrong("summarise", "shrinks too fast")
def error_over_n(scores):
    return scores.mean(), scores.std(ddof=1), scores.std(ddof=1) / len(scores)


@wrong("summarise", "divides by the wrong count")
def corrects_twice(scores):
    return scores.mean(), scores.std(ddof=1), scores.std(ddof=1) / np.sqrt(len(scores) - 1)


@wrong("summarise", "divides by the wrong count")
def corrects_only_one(scores):
    return scores.mean(), scores.std(ddof=1), scores.std() / np.sqrt(len(scores))


@wrong("summarise", "two things are in the wrong order")
def error_first(scores):
    return scores.mean(), scores.std(ddof=1) / np.sqrt(len(scores)), scores.std(ddof=1)


@right("t_interval")
def both_quantiles(scores, confidence, t_quantile):
    tail, n = (1 - confidence) / 2, len(scores)
    error = np.sqrt(np.var(scores) / (n - 1))
    return [np.mean(scores) + t_quantile(p, df=n - 1) * error for p in (tail, 1 - tail)]


@right("t_interval")
def from_lower_tail(scores, confidence, t_quantile):
    t = abs(t_quantile(0.5 - confidence / 2, scores.size - 1))
    return scores.mean() + np.array([-t, t]) * scores.std(ddof=1) / scores.size**0.5


@wrong("t_interval", "one tail")
def one_sided(scores, confidence, t_quantile):
    half = t_quantile(confidence, len(scores) - 1) * scores.std(ddof=1) / len(scores) ** 0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "1.96")
def normal_multiplier(scores, confidence, t_quantile):
    half = 1.96 * scores.std(ddof=1) / len(scores) ** 0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "degrees of freedom")
def n_degrees(scores, confidence, t_quantile):
    half = t_quantile(0.5 + confidence / 2, len(scores)) * scores.std(ddof=1) / len(scores) ** 0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "the width is not from the standard error")
def single_run_spread(scores, confidence, t_quantile):
    half = t_quantile(0.5 + confidence / 2, len(scores) - 1) * scores.std(ddof=1)
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "sign is wrong, or a difference is back to front")
def negative_multiplier(scores, confidence, t_quantile):
    n = len(scores)
    half = t_quantile((1 - confidence) / 2, n - 1) * scores.std(ddof=1) / n**0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "shrinks too fast")
def no_root_of_n(scores, confidence, t_quantile):
    n = len(scores)
    half = t_quantile(0.5 + confidence / 2, n - 1) * scores.std(ddof=1) / n
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "middle of the bell")
def halves_the_confidence(scores, confidence, t_quantile):
    n = len(scores)
    half = t_quantile(1 - confidence / 2, n - 1) * scores.std(ddof=1) / n**0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "two things are in the wrong order")
def degrees_first(scores, confidence, t_quantile):
    n = len(scores)
    half = t_quantile(n - 1, 0.5 + confidence / 2) * scores.std(ddof=1) / n**0.5
    return scores.mean() - half, scores.mean() + half


@wrong("t_interval", "never used")
def always_95(scores, confidence, t_quantile):
    n = len(scores)
    half = t_quantile(0.975, n - 1) * scores.std(ddof=1) / n**0.5
    return scores.mean() - half, scores.mean() + half


@right("bootstrap_gap")
def shared_rows(a, b, confidence, resamples, rng):
    gaps = []
    for _ in range(resamples):
        rows = rng.integers(len(a), size=len(a))
        gaps.append(a[rows].mean() - b[rows].mean())
    return [np.percentile(gaps, 50 - 50 * confidence), np.percentile(gaps, 50 + 50 * confidence)]


@right("bootstrap_gap")
def counted_and_sorted(a, b, confidence, resamples, rng):
    n = len(a)
    gaps = np.sort(rng.multinomial(n, np.full(n, 1 / n), resamples) @ (a - b) / n)
    cut = int(resamples * (1 - confidence) / 2)
    return gaps[cut], gaps[-1 - cut]


@wrong("bootstrap_gap", "pairs are broken")
def resamples_apart(a, b, confidence, resamples, rng):
    gaps = (rng.choice(a, (resamples, len(a))) - rng.choice(b, (resamples, len(b)))).mean(axis=1)
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "no width")
def only_shuffles(a, b, confidence, resamples, rng):
    gaps = [rng.permutation(a - b).mean() for _ in range(resamples)]
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "each tail")
def whole_tails(a, b, confidence, resamples, rng):
    gaps = rng.choice(a - b, (resamples, len(a))).mean(axis=1)
    return np.quantile(gaps, [1 - confidence, confidence])


@wrong("bootstrap_gap", "single differences")
def no_means(a, b, confidence, resamples, rng):
    draws = rng.choice(a - b, (resamples, len(a)))
    return np.quantile(draws, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "function is used in place of the right one")
def shares_as_percentages(a, b, confidence, resamples, rng):
    gaps = rng.choice(a - b, (resamples, len(a))).mean(axis=1)
    return np.percentile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "do not come from `rng`")
def own_generator(a, b, confidence, resamples, rng):
    gaps = np.random.default_rng().choice(a - b, (resamples, len(a))).mean(axis=1)
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "is ignored")
def fixed_tails(a, b, confidence, resamples, rng):
    return np.quantile(rng.choice(a - b, (resamples, len(a))).mean(axis=1), [0.025, 0.975])


@wrong("bootstrap_gap", "no width")
def other_axis(a, b, confidence, resamples, rng):
    gaps = rng.choice(a - b, (resamples, len(a))).mean(axis=0)
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "a sum and a mean are mixed up")
def sums(a, b, confidence, resamples, rng):
    gaps = rng.choice(a - b, (resamples, len(a))).sum(axis=1)
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@wrong("bootstrap_gap", "last pair is never drawn")
def never_the_last_pair(a, b, confidence, resamples, rng):
    d = a - b
    n = len(d)
    means = [d[rng.integers(0, n - 1, n)].mean() for _ in range(resamples)]
    tail = (1 - confidence) / 2
    return np.quantile(means, tail), np.quantile(means, 1 - tail)


@wrong("bootstrap_gap", "step is done that the statement does not ask for")
def distances(a, b, confidence, resamples, rng):
    gaps = rng.choice(abs(a - b), (resamples, len(a))).mean(axis=1)
    return np.quantile(gaps, [0.5 - confidence / 2, 0.5 + confidence / 2])


@right("win_probability")
def by_signs(a, b):
    return (1 + np.sign(a - b).mean()) / 2


@right("win_probability")
def match_by_match(a, b):
    return sum(1 if x > y else 0.5 if x == y else 0 for x, y in zip(a, b)) / len(a)


@wrong("win_probability", "as a loss")
def strict(a, b):
    return np.mean(a > b)


@wrong("win_probability", "as a win")
def lenient(a, b):
    return np.mean(a >= b)


@wrong("win_probability", "left out")
def drops_ties(a, b):
    return np.sum(a > b) / np.sum(a != b)


@wrong("win_probability", "every run")
def all_against_all(a, b):
    return np.mean(a[:, None] > b) + np.mean(a[:, None] == b) / 2


@wrong("win_probability", "is not grouped as the statement has it")
def no_brackets(a, b):
    return np.sum(a > b) + 0.5 * np.sum(a == b) / len(a)


@wrong("win_probability", "equal values")
def ties_twice(a, b):
    return np.mean(a >= b) + np.mean(a == b) / 2


@wrong("win_probability", "the result is off by a constant factor")
def out_of_100(a, b):
    return 100 * np.mean(a > b) + 50 * np.mean(a == b)


@wrong("win_probability", "small lead")
def near_ties(a, b):
    return np.where(np.isclose(a, b), 0.5, a > b).mean()


@right("seeds_needed")
def with_math(gap, deviation):
    import math

    return 2 + math.ceil(7.84 * deviation**2 / gap**2)


@right("seeds_needed")
def counts_up(gap, deviation):
    n = 0
    while gap * n**0.5 < 2.8 * deviation:
        n += 1
    return n + 2


@wrong("seeds_needed", "rounded in the wrong way")
def truncates(gap, deviation):
    return int((2.8 * deviation / gap) ** 2) + 2


@wrong("seeds_needed", "not squared")
def no_square(gap, deviation):
    return int(np.ceil(2.8 * deviation / gap)) + 2


@wrong("seeds_needed", "two extra")
def no_allowance(gap, deviation):
    return int(np.ceil((2.8 * deviation / gap) ** 2))


@wrong("seeds_needed", "a float")
def leaves_a_float(gap, deviation):
    return np.ceil((2.8 * deviation / gap) ** 2) + 2


@wrong("seeds_needed", "is not grouped as the statement has it")
def squares_the_ratio_alone(gap, deviation):
    return int(np.ceil(2.8 * (deviation / gap) ** 2)) + 2


@wrong("seeds_needed", "too early")
def rounds_then_squares(gap, deviation):
    return int(np.ceil(2.8 * deviation / gap)) ** 2 + 2


@wrong("seeds_needed", "a number is rounded in the wrong way")
def truncates_and_adds_one(gap, deviation):
    return int((2.8 * deviation / gap) ** 2 + 2) + 1


@right("winners_lead")
def by_search(val_scores, test_scores):
    winner = max(range(len(val_scores)), key=lambda seed: val_scores[seed])
    return [scores[winner] - sum(scores) / len(scores) for scores in (val_scores, test_scores)]


@right("winners_lead")
def centred_table(val_scores, test_scores):
    table = np.column_stack([val_scores, test_scores])
    return (table - table.mean(axis=0))[np.flatnonzero(val_scores == val_scores.max())[0]]


@wrong("winners_lead", "picks a winner of its own")
def two_winners(val_scores, test_scores):
    return val_scores.max() - val_scores.mean(), test_scores.max() - test_scores.mean()


@wrong("winners_lead", "from the validation mean")
def one_mean(val_scores, test_scores):
    best = val_scores.argmax()
    return val_scores[best] - val_scores.mean(), test_scores[best] - val_scores.mean()


@wrong("winners_lead", "not leads")
def raw_scores(val_scores, test_scores):
    return val_scores.max(), test_scores[val_scores.argmax()]


@wrong("winners_lead", "does not ask for")
def unsigned(val_scores, test_scores):
    best = val_scores.argmax()
    return val_scores[best] - val_scores.mean(), abs(test_scores[best] - test_scores.mean())


@wrong("winners_lead", "the largest and the smallest are mixed up")
def as_losses(val_scores, test_scores):
    best = val_scores.argmin()
    return val_scores[best] - val_scores.mean(), test_scores[best] - test_scores.mean()


@wrong("winners_lead", "a tie")
def tie_broken_on_test(val_scores, test_scores):
    val, test = max(zip(val_scores, test_scores))
    return val - val_scores.mean(), test - test_scores.mean()
