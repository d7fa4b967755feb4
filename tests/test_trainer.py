import threading
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from tunelab.data import Split, breast_cancer, digits
from tunelab.models import loss, network, plan, stack, sweep, threads, train, trainer

DIGITS = Split.of(*digits())
SMALL = Split.of(*(column[:200] for column in digits()))


@pytest.mark.parametrize("activation", network.ACTIVATIONS)
@pytest.mark.parametrize("sizes", [(3, 2), (3, 4, 2), (3, 4, 4, 3)])
@pytest.mark.parametrize("dropout", [False, True])
def test_gradients_match_finite_differences(activation, sizes, dropout):
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(2, network.initial_parameters(sizes, "he", 0).size))
    x = np.vstack([rng.normal(size=(3, 5)), np.ones(5)])
    labels = rng.integers(sizes[-1], size=5)
    masks = [2.0 * rng.integers(2, size=(2, 5, 5)) for _ in sizes[2:] if dropout]

    def loss_and_gradient(parameters):
        gradient = np.empty_like(parameters)
        layers, gradients = (network.as_layers(array, sizes) for array in (parameters, gradient))
        way = network.Pass(layers, activation, 5)
        batch = network.Batch(x.T, x, loss.right_places(labels, way.logits))
        terms = way.backpropagate(gradients, batch, 1 / 5, masks)
        return loss.mean_loss(*terms), gradient

    nudges = 1e-6 * np.eye(flat.shape[1])
    slopes = [loss_and_gradient(flat + h)[0] - loss_and_gradient(flat - h)[0] for h in nudges]
    np.testing.assert_allclose(loss_and_gradient(flat)[1], np.transpose(slopes) / 2e-6, atol=1e-6)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adam"])
def test_steps_agree_with_scikit_learn(optimiser):
    x, y = SMALL.x_train / 16, SMALL.y_train
    split = Split(x, y, x, y)
    knobs = dict(optimiser=optimiser, batch_size=len(x), normalise=False, weight_decay=0.01)
    start = train(split, learning_rate=0, **knobs)
    theirs = MLPClassifier(
        32,
        solver="adam" if optimiser == "adam" else "sgd",
        momentum=0.9 * (optimiser == "momentum"),
        nesterovs_momentum=False,
        learning_rate_init=0.01,
        alpha=0.01 * len(x),
        batch_size=len(x),
    ).partial_fit(x, y, classes=range(10))
    del theirs._optimizer
    theirs.coefs_ = [layer[:, :-1].T.astype(float) for layer in start.layers]
    theirs.intercepts_ = [layer[:, -1].astype(float) for layer in start.layers]
    for _ in range(10):
        theirs.partial_fit(x, y)
    ours = train(split, learning_rate=0.01, **knobs)
    np.testing.assert_allclose(ours.probabilities(x), theirs.predict_proba(x), atol=2e-3)


CHANGES = dict(
    learning_rate=0.03, lr_decay=0.5, batch_size=7, epochs=3, optimiser="adam", momentum=0.5,
    width=5, depth=2, activation="tanh", init="xavier", normalise=False, dropout=0.4,
    weight_decay=0.1, decoupled=True, init_seed=1, shuffle_seed=1, dropout_seed=1,
)  # fmt: skip


def test_every_knob_matters_and_a_sweep_equals_its_runs_alone():
    shared = dict(optimiser="momentum", dropout=0.1, weight_decay=0.01, epochs=2)
    settings = [{}, *({knob: value} for knob, value in CHANGES.items())]
    runs = sweep(SMALL, settings, **shared)
    assert len({run.val_loss[-1] for run in runs}) == len(settings)
    for knobs, run in zip(settings, runs):
        np.testing.assert_array_equal(train(SMALL, **shared | knobs).weights, run.weights)


@pytest.fixture
def threaded(monkeypatch):
    monkeypatch.setattr(plan, "FEWEST_THREADED_PRODUCTS", 0)
    monkeypatch.setattr(threads, "has_idle_core", lambda: True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "shared",
    [
        dict(batch_size=len(SMALL.x_train) - 1),  # the last batch is a lone example
        dict(optimiser="adam", depth=2, dropout=0.2, weight_decay=0.1, decoupled=True),
        dict(optimiser="momentum", activation="tanh", weight_decay=0.1, portable=True),
    ],
)
def test_tall_stacks_on_two_threads_equal_their_runs_alone(threaded, shared):
    rates = np.geomspace(1e-3, 1e9, 21)
    settings = [{"learning_rate": rate, "seed": k % 3} for k, rate in enumerate(rates)]
    buffer = np.getbufsize()
    runs = sweep(SMALL, settings, epochs=2, **shared)
    assert np.getbufsize() == buffer
    assert {run.diverged for run in runs} == {False, True}
    for knobs, run in zip(settings, runs):
        alone = train(SMALL, epochs=2, **shared, **knobs)
        for name in ("weights", "batch_loss", "train_loss", "val_loss", "val_accuracy"):
            np.testing.assert_array_equal(getattr(run, name), getattr(alone, name))


def test_interrupt_stops_the_second_thread_within_its_stack(threaded, monkeypatch):
    train_epoch, epochs, started = stack.Stack.train_epoch, [], threading.Event()

    def interrupted(self, *data):
        if threading.current_thread() is threading.main_thread():
            assert started.wait(60)
            raise KeyboardInterrupt
        started.set()
        epochs.append(self)
        return train_epoch(self, *data)

    monkeypatch.setattr(stack.Stack, "train_epoch", interrupted)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        sweep(SMALL, [{"seed": 0}, {"seed": 1}], epochs=20_000)
    assert 0 < len(epochs) < 20_000
    assert all(thread.daemon for thread in set(threading.enumerate()) - before)


@pytest.mark.parametrize(
    ("platform", "blas_threads", "runs", "wanted"),
    [("darwin", 1, 16, 1), ("darwin", 1, 1, 0), ("darwin", 2, 16, 0), ("emscripten", 1, 16, 0)],
)
def test_second_thread_needs_work_and_a_core(monkeypatch, platform, blas_threads, runs, wanted):
    shares = []
    share = threads.share
    monkeypatch.setattr(threads, "share", lambda *job: shares.append(share(*job)))
    library = SimpleNamespace(info=lambda: [{"num_threads": blas_threads}])
    monkeypatch.setattr(threads, "_blas", lambda: library)
    monkeypatch.setattr(threads, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(threads, "os", SimpleNamespace(cpu_count=lambda: 2))
    sweep(SMALL, [{"init_seed": seed} for seed in range(runs)], width=128, depth=2, epochs=1)
    assert len(shares) == wanted


@pytest.mark.filterwarnings("error")
def test_diverged_run_is_reported_quietly_and_harms_no_other():
    wild, calm = sweep(DIGITS, [{"learning_rate": 1e4}, {"learning_rate": 0.1}])
    assert wild.diverged and np.isnan([wild.val_accuracy, wild.val_loss[-1]]).all()
    assert np.isnan(wild.accuracy(DIGITS.x_val, DIGITS.y_val))
    assert not calm.diverged and calm.val_accuracy > 0.95
    np.testing.assert_array_equal(calm.val_loss, train(DIGITS).val_loss)


def test_run_evaluates_new_rows_as_it_did_the_validation_rows():
    x, y = breast_cancer()
    split = Split.of(x, np.array(["malignant", "benign"])[y])
    run = train(split, dropout=0.2)
    assert run.accuracy(split.x_val, split.y_val) == run.val_accuracy > 0.9
    assert run.loss(split.x_val, split.y_val) == pytest.approx(run.val_loss[-1], rel=1e-4)
    with pytest.raises(ValueError, match="label unsure"):
        run.loss(split.x_val[:1], ["unsure"])


@pytest.mark.parametrize("knobs", [{"dropout": 1}, {"width": 2.5}, {"optimiser": "rmsprop"}])
def test_bad_knob_is_named(knobs):
    with pytest.raises(ValueError, match=next(iter(knobs))):
        train(SMALL, **knobs)


def test_missing_values_are_refused_and_not_reported_as_divergence():
    with pytest.raises(ValueError, match="NaN"):
        train(SMALL._replace(x_val=SMALL.x_val * np.nan))


def test_only_a_long_sweep_shows_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr(trainer, "SECONDS_BEFORE_PROGRESS_BAR", 1000)
    sweep(SMALL, [{}, {"width": 4}], epochs=1)
    assert not capsys.readouterr().err
    monkeypatch.setattr(trainer, "SECONDS_BEFORE_PROGRESS_BAR", 0)
    sweep(SMALL, [{}, {"width": 4}], epochs=1)
    assert "0/2" in capsys.readouterr().err


@pytest.mark.parametrize("batch_size", [32, 2000])
def test_diverged_run_keeps_the_steps_before_its_blow_up(batch_size):
    run = train(DIGITS, learning_rate=1e6, batch_size=batch_size, epochs=3)
    assert run.diverged
    assert run.batch_loss[0] < 10
    assert np.isnan(run.batch_loss[-1])
