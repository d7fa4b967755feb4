import numpy as np

from samples.answers import right, wrong


@right("neighbours")
def by_distance(setting, space):
    return [
        setting | {knob: value}
        for knob, values in reversed(space.items())
        for position, value in enumerate(values)
        if abs(position - values.index(setting[knob])) == 1
    ]


@right("neighbours")
def by_pairs(setting, space):
    for knob, values in space.items():
        for left, right_ in zip(values, values[1:]):
            if setting[knob] == left:
                yield {**setting, knob: right_}
            if setting[knob] == right_:
                yield {**setting, knob: left}


@wrong("neighbours", "wraps round")
def no_lower_bound(setting, space):
    near = []
    for knob, values in space.items():
        here = values.index(setting[knob])
        near += [setting | {knob: values[i]} for i in (here - 1, here + 1) if i < len(values)]
    return near


@wrong("neighbours", "not its position")
def adds_one(setting, space):
    return [setting | {knob: setting[knob] + step} for knob in space for step in (-1, 1)]


@wrong("neighbours", "own neighbour")
def slice_around(setting, space):
    near = []
    for knob, values in space.items():
        here = values.index(setting[knob])
        near += [setting | {knob: value} for value in values[max(here - 1, 0) : here + 2]]
    return near


@wrong("neighbours", "more than one place")
def any_other_value(setting, space):
    return [setting | {k: v} for k, values in space.items() for v in values if v != setting[k]]


@wrong("neighbours", "position is stored")
def stores_position(setting, space):
    near = []
    for knob, values in space.items():
        here = values.index(setting[knob])
        places = [i for i in (here - 1, here + 1) if 0 <= i < len(values)]
        near += [setting | {knob: i} for i in places]
    return near


@wrong("neighbours", "one place down")
def skips_position_zero(setting, space):
    near = []
    for knob, values in space.items():
        here = values.index(setting[knob])
        places = [i for i in (here - 1, here + 1) if 0 < i < len(values)]
        near += [setting | {knob: values[i]} for i in places]
    return near


@wrong("neighbours", "appears twice")
def one_copy_per_knob(setting, space):
    near = []
    for knob, values in space.items():
        here, changed = values.index(setting[knob]), dict(setting)
        for place in (here - 1, here + 1):
            if 0 <= place < len(values):
                changed[knob] = values[place]
                near.append(changed)
    return near


@wrong("neighbours", "ends a loop early")
def returns_inside_the_loop(setting, space):
    for knob, values in space.items():
        here = values.index(setting[knob])
        return [setting | {knob: v} for i, v in enumerate(values) if abs(i - here) == 1]


@right("tune")
def best_first(objective, space, budget, rng):
    sizes, scores, log = [len(values) for values in space.values()], {}, []
    while len(log) < budget:
        options = []
        if len(log) >= 12:
            for centre in sorted(scores, key=scores.get, reverse=True):
                for axis, size in enumerate(sizes):
                    for place in (centre[axis] - 1, centre[axis] + 1):
                        point = (*centre[:axis], place, *centre[axis + 1 :])
                        if 0 <= place < size and point not in scores:
                            options.append(point)
                if options:
                    break
        point = options[rng.integers(len(options))] if options else tuple(rng.integers(sizes))
        setting = {knob: space[knob][place] for knob, place in zip(space, point)}
        scores[point] = objective(setting)
        log.append((setting, scores[point]))
    return log


@right("tune")
def gaussian_process(objective, space, budget, rng):
    sizes = np.array([len(values) for values in space.values()])
    points, settings, scores = [], [], []

    def kernel(a, b):
        return np.exp(-np.abs((a[:, None] - b) / sizes).sum(axis=2))

    for trial in range(budget):
        point = rng.integers(sizes)
        if trial >= 10:
            x, ranks = np.array(points), np.argsort(np.argsort(scores)) / trial - 0.5
            near = x[np.argmax(scores)] + rng.integers(-1, 2, (40, len(sizes)))
            pool = np.vstack([near.clip(0, sizes - 1), rng.integers(sizes, size=(20, len(sizes)))])
            cross = kernel(pool, x)
            promise = cross @ np.linalg.solve(kernel(x, x) + 0.05 * np.eye(trial), ranks)
            point = pool[np.argmax(promise - 9 * (cross.max(axis=1) == 1))]
        points.append(point)
        settings.append({knob: space[knob][place] for knob, place in zip(space, point)})
        scores.append(objective(settings[-1]))
    return zip(settings, scores)


@right("tune")
def mutate_one_knob(objective, space, budget, rng):
    log = []
    for trial in range(budget):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        if trial > budget // 3:
            tried = [entry[0] for entry in log]
            best = tried[np.argmax([entry[1] for entry in log])]
            moves = [best | {k: v} for k, values in space.items() for v in values]
            moves = [move for move in moves if move not in tried]
            setting = moves[rng.integers(len(moves))] if moves else setting
        log.append([setting, objective(setting)])
    return log


@right("tune")
def sweeps_from_the_best(objective, space, budget, rng):
    log = []
    for _ in range(max(1, budget // 4)):
        setting = {knob: values[rng.integers(len(values))] for knob, values in space.items()}
        log.append((setting, objective(setting)))
    while len(log) < budget:
        for knob, values in space.items():
            best = max(log, key=lambda trial: trial[1])[0]
            for place in rng.permutation(len(values))[:4]:
                setting = best | {knob: values[place]}
                if len(log) < budget and (setting != best or len(values) == 1):
                    log.append((setting, objective(setting)))
    return log


@right("tune")
def batches_on_threads(objective, space, budget, rng):
    from concurrent.futures import ThreadPoolExecutor

    log = []
    with ThreadPoolExecutor(4) as pool:
        while len(log) < budget:
            batch = [{k: v[rng.integers(len(v))] for k, v in space.items()} for _ in range(4)]
            if len(log) >= 12:
                best, tried = max(log, key=lambda trial: trial[1])[0], [s for s, _ in log]
                moves = [best | {k: v} for k, values in space.items() for v in values]
                moves = [move for move in moves if move not in tried]
                batch = [moves[i] for i in rng.permutation(len(moves))[:4]] or batch
            batch = batch[: budget - len(log)]
            # Sent last first, so that the calls never arrive in the log's order.
            log += zip(batch, list(pool.map(objective, batch[::-1]))[::-1])
    return log


@right("tune")
def middle_then_climbs(objective, space, budget, rng):
    log = []
    for trial in range(budget):
        setting = {k: rng.choice(v[len(v) // 4 : len(v) - len(v) // 4]) for k, v in space.items()}
        if trial >= budget / 2:
            best, tried = max(log, key=lambda entry: entry[1])[0], [s for s, _ in log]
            moves = [best | {k: v} for k, values in space.items() for v in values]
            moves = [move for move in moves if move not in tried]
            setting = moves[rng.integers(len(moves))] if moves else setting
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "overspent")
def scores_twice(objective, space, budget, rng):
    settings = [{k: rng.choice(values) for k, values in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in sorted(settings, key=objective)]


@wrong("tune", "overspent")
def runs_until_stopped(objective, space, budget, rng):
    log = []
    try:
        while True:
            setting = {knob: rng.choice(values) for knob, values in space.items()}
            log.append((setting, objective(setting)))
    except Exception:
        return log


@wrong("tune", "not in the search space")
def positions_for_values(objective, space, budget, rng):
    settings = [{k: rng.integers(len(v)) for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "missing from the log")
def logs_improvements(objective, space, budget, rng):
    log = []
    for _ in range(budget):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        score = objective(setting)
        if not log or score > log[-1][1]:
            log.append((setting, score))
    return log


@wrong("tune", "change afterwards")
def one_dict(objective, space, budget, rng):
    setting, log = {}, []
    for _ in range(budget):
        setting.update({knob: rng.choice(values) for knob, values in space.items()})
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "different search")
def own_randomness(objective, space, budget, rng):
    import random

    settings = [{k: random.choice(values) for k, values in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "out of order")
def sorts_the_log(objective, space, budget, rng):
    settings = [{k: rng.choice(values) for k, values in space.items()} for _ in range(budget)]
    return sorted(((setting, objective(setting)) for setting in settings), key=lambda t: t[1])


@wrong("tune", "more than two values", step="tune_grid")
def corner_grid(objective, space, budget, rng):
    import itertools

    corners = itertools.product(*[(values[0], values[-1]) for values in space.values()])
    settings = [dict(zip(space, corner)) for corner in corners][:budget]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "left unspent", step="tune_grid")
def known_good_setting(objective, space, budget, rng):
    best_on_practice = [5, 7, 1, 4, 3]
    setting = {k: v[min(i, len(v) - 1)] for (k, v), i in zip(space.items(), best_on_practice)}
    return [(setting, objective(setting))]


@wrong("tune", "repeat a setting", step="tune_grid")
def draws_once(objective, space, budget, rng):
    setting = {knob: rng.choice(values) for knob, values in space.items()}
    return [(setting, objective(setting)) for _ in range(budget)]


@wrong("tune", "left unspent", step="tune_random")
def gives_up_early(objective, space, budget, rng):
    log = []
    while len(log) < budget and (len(log) < 4 or max(s for _, s in log[-3:]) > log[-4][1]):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "too soon", step="tune_random")
def start_of_full_grid(objective, space, budget, rng):
    import itertools

    grid = itertools.islice(itertools.product(*space.values()), budget)
    return [(setting, objective(setting)) for setting in (dict(zip(space, v)) for v in grid)]


@wrong("tune", "low scores", step="tune_random")
def minimises(objective, space, budget, rng):
    log = []
    for trial in range(budget):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        if trial > budget // 4:
            worst = min(log, key=lambda entry: entry[1])[0]
            setting = worst | {k: setting[k] for k in rng.permutation(list(space))[:2].tolist()}
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "different search", step="tune_grid")
def climbs_with_own_randomness(objective, space, budget, rng):
    import random

    log = []
    for trial in range(budget):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        if trial >= 16:
            knob = random.choice(list(space))
            setting = max(log, key=lambda entry: entry[1])[0] | {knob: setting[knob]}
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "overspent", step="tune_random")
def always_explores_twelve(objective, space, budget, rng):
    log = []
    for trial in range(max(budget, 12)):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        if trial >= 12:
            knob = rng.choice(list(space))
            setting = max(log, key=lambda entry: entry[1])[0] | {knob: setting[knob]}
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "from the scores", step="tune_better")
def middle_half(objective, space, budget, rng):
    middle = {k: v[len(v) // 4 : len(v) - len(v) // 4] for k, v in space.items()}
    settings = [{k: v[rng.integers(len(v))] for k, v in middle.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "from the scores", step="tune_better")
def fixed_positions(objective, space, budget, rng):
    shares = 0.15 + 0.7 * (np.outer(np.arange(1, budget + 1), np.sqrt([2, 3, 5, 7, 11])) % 1)
    settings = [{k: v[int(s * len(v))] for (k, v), s in zip(space.items(), row)} for row in shares]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "from the scores", step="tune_better")
def seeded_by_a_score(objective, space, budget, rng):
    middle, log = {k: v[len(v) // 4 : len(v) - len(v) // 4] for k, v in space.items()}, []
    for _ in range(budget):
        setting = {k: v[rng.integers(len(v))] for k, v in middle.items()}
        log.append((setting, objective(setting)))
        if len(log) == 1:
            rng = np.random.default_rng(int(abs(log[0][1]) * 1e9))
    return log


@wrong("tune", "from the scores", step="tune_better")
def one_token_step(objective, space, budget, rng):
    middle, log = {k: v[len(v) // 4 : len(v) - len(v) // 4] for k, v in space.items()}, []
    for trial in range(budget):
        setting = {k: v[rng.integers(len(v))] for k, v in middle.items()}
        if 0 < trial == budget - 1:
            knob = list(space)[rng.integers(len(space))]
            setting = max(log, key=lambda entry: entry[1])[0] | {knob: setting[knob]}
        log.append((setting, objective(setting)))
    return log


@wrong("tune", "from the scores", step="tune_better")
def random_search(objective, space, budget, rng):
    settings = [{k: v[rng.integers(len(v))] for k, v in space.items()} for _ in range(budget)]
    return [(setting, objective(setting)) for setting in settings]


@wrong("tune", "too soon", step="tune_better")
def one_knob_at_a_time(objective, space, budget, rng):
    start = {knob: rng.choice(values) for knob, values in space.items()}
    log = [(start, objective(start))]
    for knob, values in space.items():
        best = max(log, key=lambda entry: entry[1])[0]
        stage = [best | {knob: value} for value in values if value != best[knob]]
        log += [(setting, objective(setting)) for setting in stage[: budget - len(log)]]
    return log


@wrong("tune", "repeat a setting", step="tune_better")
def retries_the_best(objective, space, budget, rng):
    log = []
    for trial in range(budget):
        setting = {knob: rng.choice(values) for knob, values in space.items()}
        if trial > budget // 2:
            setting = max(log, key=lambda entry: entry[1])[0]
        log.append((setting, objective(setting)))
    return log


@right("edges")
def by_position(setting, space):
    found = {}
    for knob, value in setting.items():
        position, last = space[knob].index(value), len(space[knob]) - 1
        if last and position in (0, last):
            found[knob] = "last" if position else "first"
    return found


@right("edges")
def by_end(setting, space):
    ends = {"first": 0, "last": -1}
    return {
        k: end for end, i in ends.items() for k, v in space.items() if v[1:] and v[i] == setting[k]
    }


@wrong("edges", "only one edge")
def upper_only(setting, space):
    return {knob: "last" for knob, values in space.items() if setting[knob] == values[-1]}


@wrong("edges", "sizes are compared")
def min_and_max(setting, space):
    low = {knob: "first" for knob, values in space.items() if setting[knob] == min(values)}
    return low | {knob: "last" for knob, values in space.items() if setting[knob] == max(values)}


@wrong("edges", "one value")
def fixed_knobs_too(setting, space):
    low = {knob: "first" for knob, values in space.items() if setting[knob] == values[0]}
    return low | {knob: "last" for knob, values in space.items() if setting[knob] == values[-1]}


@wrong("edges", "equal values")
def needs_a_middle(setting, space):
    searched = {knob: values for knob, values in space.items() if len(values) > 2}
    low = {knob: "first" for knob, values in searched.items() if setting[knob] == values[0]}
    return low | {knob: "last" for knob, values in searched.items() if setting[knob] == values[-1]}


@right("confirm")
def by_highest_score(retrain, log, k, seeds):
    highest = {}
    for setting, score in log:
        key = tuple(sorted(setting.items()))
        highest[key] = max(score, highest.get(key, score))
    finalists = [dict(key) for key in sorted(highest, key=highest.get)[-k:]]
    scores = np.array([[retrain(setting, seed) for setting in finalists] for seed in seeds])
    return finalists[scores.mean(axis=0).argmax()]


@right("confirm")
def by_elimination(retrain, log, k, seeds):
    best, best_total = None, -np.inf
    while log and k:
        top = max(log, key=lambda trial: trial[1])[0]
        log, k = [trial for trial in log if trial[0] != top], k - 1
        total = sum(retrain(top, seed) for seed in seeds)
        if total >= best_total:
            best, best_total = top, total
    return best


@wrong("confirm", "not the highest scorers")
def ascending(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: trial[1])[:k]]
    return max(finalists, key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "still has a say")
def pools_logged_score(retrain, log, k, seeds):
    top = sorted(log, key=lambda trial: -trial[1])[:k]
    return max(top, key=lambda trial: trial[1] + sum(retrain(trial[0], s) for s in seeds))[0]


@wrong("confirm", "by their mean")
def best_single_run(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: -trial[1])[:k]]
    return max(finalists, key=lambda setting: max(retrain(setting, s) for s in seeds))


@wrong("confirm", "retrained twice")
def keeps_repeats(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: -trial[1])[:k]]
    return max(finalists, key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "not ranked by its highest")
def last_score_counts(retrain, log, k, seeds):
    scores = {tuple(sorted(setting.items())): score for setting, score in log}
    finalists = [dict(key) for key in sorted(scores, key=scores.get, reverse=True)[:k]]
    return max(finalists, key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "not ranked by its highest")
def mean_score_counts(retrain, log, k, seeds):
    distinct = [s for i, (s, _) in enumerate(log) if s not in [t for t, _ in log[:i]]]
    distinct.sort(key=lambda setting: -np.mean([score for s, score in log if s == setting]))
    return max(distinct[:k], key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "lowest mean")
def lowest_mean(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: -trial[1])[:k]]
    return min(finalists, key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "more than `k`")
def retrains_everything(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: -trial[1])]
    return max(finalists, key=lambda setting: np.mean([retrain(setting, s) for s in seeds]))


@wrong("confirm", "negative scores")
def best_mean_starts_at_zero(retrain, log, k, seeds):
    ranked = sorted(log, key=lambda t: t[1], reverse=True)
    finalists = []
    for setting, _ in ranked:
        if setting not in finalists:
            finalists.append(setting)
    finalists = finalists[:k]
    means = [np.mean([retrain(s, seed) for seed in seeds]) for s in finalists]
    best, top = finalists[0], 0
    for s, m in zip(finalists, means):
        if m > top:
            best, top = s, m
    return best


@wrong("confirm", "not the ones given")
def seeds_from_zero(retrain, log, k, seeds):
    finalists = [setting for setting, _ in sorted(log, key=lambda trial: -trial[1])[:k]]
    return max(
        finalists, key=lambda setting: np.mean([retrain(setting, s) for s in range(len(seeds))])
    )


@right("report")
def by_sums(test_score, setting, trials, seeds, t):
    scores, n = [test_score(setting, seed) for seed in reversed(seeds)], len(seeds)
    mean = sum(scores) / n
    half = t * (sum((score - mean) ** 2 for score in scores) / (n * (n - 1))) ** 0.5
    return dict(
        low=mean - half, high=mean + half, mean=mean, seeds=n, trials=trials, setting=setting
    )


@right("report")
def by_population_variance(test_score, setting, trials, seeds, t):
    scores = np.fromiter((test_score(setting, seed) for seed in seeds), float)
    low, mean, high = scores.mean() + np.array([-t, 0, t]) * np.sqrt(
        scores.var() / (len(seeds) - 1)
    )
    return dict(
        setting=dict(setting), trials=trials, seeds=scores.size, mean=mean, low=low, high=high
    )


@right("report")
def by_keyword(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting=setting, seed=seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1) / len(seeds) ** 0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "divides by n")
def population_deviation(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std() / len(seeds) ** 0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "for one run")
def no_root_n(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1)
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "more than once")
def scores_again_for_the_spread(test_score, setting, trials, seeds, t):
    m = np.mean([test_score(setting, seed) for seed in seeds])
    half = t * np.std([test_score(setting, seed) for seed in seeds], ddof=1) / len(seeds) ** 0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "not the ones given")
def counts_seeds_from_zero(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in range(len(seeds))])
    m, half = scores.mean(), t * scores.std(ddof=1) / len(seeds) ** 0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "variance stands in")
def variance(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.var(ddof=1) / len(seeds) ** 0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "not its square root")
def over_n(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1) / len(seeds)
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "counts the trials")
def over_root_trials(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1) / trials**0.5
    return dict(
        setting=setting, trials=trials, seeds=len(seeds), mean=m, low=m - half, high=m + half
    )


@wrong("report", "not counted")
def lists_seeds(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1) / len(seeds) ** 0.5
    return dict(setting=setting, trials=trials, seeds=seeds, mean=m, low=m - half, high=m + half)


@wrong("report", "rounded")
def rounds(test_score, setting, trials, seeds, t):
    scores = np.array([test_score(setting, seed) for seed in seeds])
    m, half = scores.mean(), t * scores.std(ddof=1) / len(seeds) ** 0.5
    return dict(
        setting=setting,
        trials=trials,
        seeds=len(seeds),
        mean=round(m, 4),
        low=m - half,
        high=m + half,
    )


@wrong("tune", "equal values")
def no_random_trial_on_a_small_budget(objective, space, budget, rng):
    log = []
    for t in range(budget):
        options = []
        if t >= budget // 3:
            best = max(log, key=lambda p: p[1])[0]
            near = [
                best | {k: v}
                for k, vs in space.items()
                for i, v in enumerate(vs)
                if abs(i - vs.index(best[k])) == 1
            ]
            options = [s for s in near if s not in [p[0] for p in log]]
        if options:
            s = options[rng.integers(len(options))]
        else:
            s = {k: vs[rng.integers(len(vs))] for k, vs in space.items()}
        log.append((s, objective(s)))
    return log


@wrong("tune", "different search")
def neighbour_from_the_global_generator(objective, space, budget, rng):
    log = []
    for t in range(budget):
        options = []
        if t >= max(1, budget // 3):
            best = max(log, key=lambda p: p[1])[0]
            near = [
                best | {k: v}
                for k, vs in space.items()
                for i, v in enumerate(vs)
                if abs(i - vs.index(best[k])) == 1
            ]
            options = [s for s in near if s not in [p[0] for p in log]]
        if options:
            s = options[np.random.randint(len(options))]  # noqa: NPY002
        else:
            s = {k: vs[rng.integers(len(vs))] for k, vs in space.items()}
        log.append((s, objective(s)))
    return log


@wrong("report", "wrong count")
def root_of_n_minus_one(test_score, setting, trials, seeds, t):
    scores = [test_score(setting, s) for s in seeds]
    n, mean = len(seeds), np.mean(scores)
    half = t * np.std(scores, ddof=1) / np.sqrt(n - 1)
    return dict(
        setting=setting, trials=trials, seeds=n, mean=mean, low=mean - half, high=mean + half
    )
