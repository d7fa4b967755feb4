"""Lesson 8's case: four training jobs that fail at one rate, for several reasons."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tunelab import data, models
from tunelab.cases import Case, Draws, read
from tunelab.checks import Mistake
from tunelab.plots import learning_rate as charts

JOBS = ("A", "B", "C", "D")
EVIDENCE = {
    "crawling": "The loss lay flat with no spike, and a higher rate brings it down.",
    "diverging": "The first loss was sound, and then the loss overflowed.",
    "dead": "The loss shot up, then lay flat at ln K. A lower rate avoids that.",
    "unscaled": "The first loss was far above ln K, before any step could be to blame.",
    "mislabelled": "It can memorise one batch, yet no rate beats guessing on new images.",
    "blank": "No rate lets it memorise even one batch, so nothing reaches the network.",
}
DATA_FAULTS = ("mislabelled", "blank")
REPAIR = {
    "learning_rate": read.number(0, 1e9),
    "lr_decay": read.number(0, 10),
    "normalise": read.flag,
}
TRIAL = REPAIR | {"epochs": read.whole(1, 200), "seed": read.whole(0, 10**6)}

NETWORK: dict[str, Any] = dict(depth=2, width=24, init="xavier", portable=True)
TRAIN_ROWS, VAL_ROWS, BATCH, EPOCHS, ONE_BATCH_STEPS = 480, 200, 32, 6, 200
# Runs differ by several points from seed to seed, so the check asks for less than the note does.
GOAL, BAR, MARGIN = 0.9, 0.8, 0.05
USUAL_RATE, SOUND_RATE = 0.01, 0.2
# What the colleague's usual rate amounts to, once a script has scaled its gradient. The ranges are
# decades wide, so a curve tells which way to move the rate but not how far. Only death needs a rate
# close to the cliff. Faulty data crawl as well, so that it takes trials to tell the two apart.
TOO_LOW = (1e-8, 1e-3)
SICK_RATES = dict.fromkeys(("crawling", *DATA_FAULTS), TOO_LOW) | {
    "diverging": (30, 3e6),
    "dead": (2.5, 4),
    "unscaled": (1e-8, 3e-4),
}


@functools.cache
def _images() -> tuple[np.ndarray, np.ndarray]:
    """The digits as z-scores, without the pixels at the edge that hardly vary."""
    x, y = data.digits()
    x = x[:, x.std(axis=0) > 2]
    return (x - x.mean(axis=0)) / x.std(axis=0), y


@dataclass(frozen=True)
class Job:
    """One of the colleague's scripts, with its data."""

    fault: str
    classes: int
    gain: float  # the script's own factor on the gradient, which moves its good rates
    seed: int
    sound: data.Split
    split: data.Split  # what the network gets

    @classmethod
    def draw(cls, fault: str, draws: Draws) -> "Job":
        x, y = _images()
        classes = draws.whole(4, 8)
        rows = draws.permutation(np.flatnonzero(np.isin(y, draws.permutation(10)[:classes])))
        x, y = x[rows[: TRAIN_ROWS + VAL_ROWS]], y[rows[: TRAIN_ROWS + VAL_ROWS]]
        sound = _split(x, y)
        if fault == "unscaled":
            x = (x + 3) * 10 ** draws.uniform(0, 2.5, x.shape[1])
        elif fault == "mislabelled":
            y = draws.permutation(y)
        elif fault == "blank":
            x = np.tile(x[0], (len(x), 1))
        gain = draws.log_uniform(*SICK_RATES[fault]) / USUAL_RATE
        return cls(fault, classes, gain, draws.new_seed(), sound, _split(x, y))

    def train(self, learning_rate: float, seed: int = 0, **knobs: Any) -> models.Run:
        knobs = NETWORK | {"epochs": EPOCHS, "normalise": False, "seed": self.seed + seed} | knobs
        run = models.train(self.split, learning_rate=learning_rate * self.gain, **knobs)
        return replace(run, settings=replace(run.settings, learning_rate=learning_rate))

    @property
    def baseline(self) -> float:
        """The validation accuracy of always naming the commonest class."""
        return np.bincount(self.split.y_val).max() / VAL_ROWS

    def shows_its_fault(self, run: models.Run) -> bool:
        """A high rate may kill a network, blow it up, or neither."""
        if self.fault == "dead":
            flat = np.abs(run.train_loss[-2:] - math.log(self.classes)).max() < 0.15
            return flat and run.batch_loss.max() > 3 * run.batch_loss[0]
        return run.diverged == (self.fault == "diverging")


def _split(x: np.ndarray, y: np.ndarray) -> data.Split:
    return data.Split(x[:TRAIN_ROWS], y[:TRAIN_ROWS], x[TRAIN_ROWS:], y[TRAIN_ROWS:])


def _job(name: str) -> str:
    return read.one_of(*JOBS)(name, "The job")


def _summary(run: models.Run, one_batch: bool) -> str:
    start = f"at {charts.short(run.settings.learning_rate)}: first loss {run.batch_loss[0]:.2f}"
    if run.settings.lr_decay > 1:
        lowest = charts.lowest_loss(run)
        return f"{start}, lowest {lowest:.2f}, and the rate rose to {charts.short(run.rates[-1])}."
    if run.diverged:
        return f"{start}, then it diverged."
    score = "accuracy on that batch" if one_batch else "validation accuracy"
    return f"{start}, last {run.train_loss[-1]:.2f}, {score} {run.val_accuracy:.2f}."


class SickRuns(Case):
    """`runs` holds the colleague's run of each job, `classes` its K, and `run` makes a trial."""

    lesson = "08-learning-rate"
    par = 20

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("faults")
        curable = draws.shuffled(fault for fault in EVIDENCE if fault not in DATA_FAULTS)
        faults = draws.shuffled([draws.pick(DATA_FAULTS), "crawling", *curable[:2]])
        self._jobs = {job: Job.draw(fault, self.draws(job)) for job, fault in zip(JOBS, faults)}
        self.classes = {job: self._jobs[job].classes for job in JOBS}

    @functools.cached_property
    def runs(self) -> dict[str, models.Run]:
        return {job: self._sick_run(job) for job in JOBS}

    def _sick_run(self, name: str) -> models.Run:
        job, draws = self._jobs[name], self.draws(f"seed of {name}")
        while True:
            run = job.train(USUAL_RATE, seed=draws.whole(0, 999))
            if job.shows_its_fault(run):
                return run

    def note(self) -> str:
        classes = ", ".join(f"{job} has {count}" for job, count in self.classes.items())
        return (
            f"> Four of my digit classifiers will not train at my usual rate of {USUAL_RATE}. Each "
            f"should reach a validation accuracy of {GOAL} in its {EPOCHS} epochs. They come from "
            "four people's scripts, which scale their gradients very differently, so a good rate "
            "may be under a millionth for one and in the thousands for another. I did not check "
            "how the data are loaded. "
            f"What is wrong with each, and what should I run?\n>\n> Classes: {classes}."
        )

    def show(self, *runs: models.Run | str) -> None:
        """Draw the curves of these trials or jobs, or else of the colleague's four."""
        jobs = {id(run): job for job, run in self.runs.items()}
        jobs |= {id(trial["run"]): trial["job"] for trial in self.log if "run" in trial}
        title = "The runs that you chose" if runs else "Four jobs that will not train"
        shown = [self.runs[_job(run)] if isinstance(run, str) else run for run in runs or JOBS]
        for run in shown:
            if id(run) not in jobs:
                raise read.Unreadable("What you show", "a result of this case's run(...)", run)
        charts.curves(title, [jobs[id(run)] for run in shown], shown)

    def run(
        self, job: str, learning_rate: float, one_batch: bool = False, **knobs: Any
    ) -> models.Run:
        """One trial. The other knobs are `lr_decay`, `normalise`, `epochs` and `seed`.

        With `one_batch=True`, it takes 200 steps on the first batch alone. In the result,
        `rates` and `train_loss` have one entry per epoch, and `batch_loss` has one per step.
        """
        job = _job(job)
        knobs = read.fields({}, TRIAL)({"learning_rate": learning_rate, **knobs}, "trial")
        script = self._jobs[job]
        if read.flag(one_batch, "one_batch"):
            batch = script.split.x_train[:BATCH], script.split.y_train[:BATCH]
            script = replace(script, split=data.Split(*batch, *batch))
            knobs = {"epochs": ONE_BATCH_STEPS} | knobs
        run = script.train(**knobs)
        self.record(job=job, one_batch=one_batch, **knobs, run=run)
        print(f"{job} {_summary(run, one_batch)} {self.tally}")
        return run

    def form(self) -> read.Reader:
        return read.fields(
            dict.fromkeys(JOBS, read.fields({"fault": read.one_of(*EVIDENCE)}, REPAIR))
        )

    def judge(self, answer: dict[str, dict[str, Any]]) -> str:
        repaired = [job for job in JOBS if answer[job]["fault"] not in DATA_FAULTS]
        for job in repaired:
            if "learning_rate" not in answer[job]:
                where = f'For that fault, case_answer["{job}"]["learning_rate"]'
                raise read.Unreadable(where, "a number", ...)
        # Diagnoses could be guessed one by one, so no verdict says whose is wrong. The first two
        # depend on the answer alone, and tell nothing about this student's jobs.
        if len(repaired) == len(JOBS):
            raise Mistake(
                "every job is treated as a matter of tuning.",
                "No rate can mend faulty data. Run each repair as a trial, and see whether it "
                "beats guessing on the validation images.",
            )
        if len(repaired) < len(JOBS) - 1:
            raise Mistake(
                "the data are blamed for a job that can be repaired.",
                "A flat curve at one rate proves nothing about the data. Give each job that you "
                "gave up on a range test, wide enough to end in a blow-up.",
            )
        if any(answer[job]["fault"] != self._jobs[job].fault for job in JOBS):
            raise Mistake(
                "a diagnosis does not fit the evidence.",
                "Several faults end in the same flat curve. Compare each of your colleague's "
                "first losses with ln K, and look for a spike. Give each flat job a range test. "
                "If no rate helps it, try one_batch=True at a rate a little below its cliff.",
            )
        for job in repaired:
            self._judge_repair(job, self._repaired(job, answer[job]))
        return "every fault is named, and every repair holds on a fresh seed."

    def _repaired(self, job: str, entry: dict[str, Any]) -> models.Run:
        knobs = {knob: entry[knob] for knob in REPAIR if knob in entry}
        return self._jobs[job].train(seed=10**6 + 1, **knobs)  # a seed that no trial can have

    def _judge_repair(self, job: str, run: models.Run) -> None:
        if not self.below(run.val_accuracy, BAR, MARGIN):
            return
        # Naming the job would let the check stand in for that job's trials.
        if run.batch_loss[0] > 3 * math.log(self.classes[job]):
            raise Mistake(
                "a repaired run starts far worse than guessing.",
                "No step has been taken by then, so no rate is to blame. Run each repair as a "
                "trial, and compare its first loss with ln K.",
            )
        if run.diverged or run.batch_loss.max() > 2 * run.batch_loss[0]:
            raise Mistake(
                "a repaired run still blows up.",
                "A rate at the edge of the cliff can survive one seed and fail on the next. Run "
                "each repair on two seeds, and look for a spike in its curve.",
            )
        if run.val_accuracy < self._jobs[job].baseline + 0.1:
            raise Mistake(
                "a repaired run does about as well as guessing.",
                "It is hardly better than always naming the commonest digit. Run each repair as "
                "a trial, and give any whose curve stays flat a range test.",
            )
        raise Mistake(
            "a repaired run learns, but falls short.",
            f"Each must reach {GOAL} on a fresh seed. Run each repair on two seeds, and see "
            "whether its curve is still falling at the end, or swinging.",
        )

    def debrief(self, answer: dict[str, dict[str, Any]]) -> None:
        cured = []
        for name, job in self._jobs.items():
            print(f"{name} was {job.fault}. {EVIDENCE[job.fault]}")
            if job.fault in DATA_FAULTS:
                run = replace(job, split=job.sound).train(SOUND_RATE / job.gain)
                cured.append(("sound data", run))
            else:
                cured.append(("repaired", self._repaired(name, answer[name])))
        names = [f"{name}: {job.fault}" for name, job in self._jobs.items()]
        title = "With your repair, or with sound data, every job trains"
        charts.curves(title, names, list(self.runs.values()), cured)
