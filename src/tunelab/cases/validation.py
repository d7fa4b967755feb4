"""Lesson 5's case: four reports of a high accuracy, of which three leak."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from tunelab.cases import Case, read
from tunelab.cases.reports import FOLD_OF_ROW, FOLDS, RECIPES, ROWS, Pair, Report, Scores, ames
from tunelab.checks import Mistake
from tunelab.plots import validation as charts

REPORTS = ("A", "B", "C", "D")
MOST_SPLITS = 100
# How far sound splits of the same rows stray from those of `Report.sound`. There are few groups.
TOLERANCE = {"copies": 0.06, "groups": 0.08, "time": 0.045, "none": 0.06}
ROUNDING = 0.011  # of a mean of two printed shares
ID_LETTERS, ID_LENGTH = "bcdfghjkmnpqrstvwxz", 5
USES = {
    "copies": "other houses in these streets",
    "groups": "neighbourhoods that are not in our files",
    "time": "houses built in the years to come",
    "none": "other houses in these streets",
}
EVIDENCE = {
    "copies": "`house` repeats, so a held-out row's nearest neighbour was often itself.",
    "groups": "Held-out houses had next-door neighbours to copy; a new neighbourhood has none.",
    "time": "Held-out houses had later ones to copy, which no forecast has.",
    "none": "Nothing leaked. Each house is listed once, and a shuffle imitates the job.",
}
# The least balanced accuracy that earns each verdict in the debrief.
WORTH = {0.65: "a clear gain", 0.55: "a small gain", 0: "no real gain, so do not offer it"}


class FlatteringReports(Case):
    """`rows[report]` holds a report's columns, `folds` the colleague's, and `run` is a trial."""

    lesson = "05-validation"
    par = 12

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws = self.draws("reports")
        self._reports = {
            report: Report.draw(leak, draws.pick(RECIPES[leak]), self.draws(report))
            for report, leak in zip(REPORTS, draws.shuffled(USES))
        }
        self.folds = [np.flatnonzero(fold == FOLD_OF_ROW) for fold in range(FOLDS)]

    @property
    def rows(self) -> dict[str, dict[str, np.ndarray]]:
        return {
            name: {
                "house": report.houses.astype(int),
                "neighbourhood": ames()["neighborhood"][report.houses],
                "year_built": ames()["year_built"][report.houses].astype(int),
                "rare": report.rare[report.houses].astype(int),
            }
            for name, report in self._reports.items()
        }

    def note(self) -> str:
        rows = "\n".join(
            f"> | {name} | {r.flag} | place, {'age, ' * (r.leak == 'time')}{r.clue} "
            f"| {USES[r.leak]} | {r.reported.accuracy:.2f} |"
            for name, r in self._reports.items()
        )
        return (
            "> I have four nearest-neighbour models that flag rare kinds of house. Each has "
            f"{ROWS:,} rows, merged from two agents' files, and I scored each on {FOLDS} shuffled "
            "folds. The accuracies look splendid, but the last model that looked so good was "
            "useless to the client. In balanced accuracy, what do my folds say, and what can I "
            "honestly promise? If the two differ, what is leaking?\n>\n"
            "> | report | flags | from | will be used on | accuracy |\n"
            f"> |---|---|---|---|---|\n{rows}"
        )

    def run(self, report: str, splits: Iterable[Any]) -> Scores:
        """One trial: fit and score on each split, and pool the held-out rows.

        A split is a pair `(train, held)` of row numbers, or a fold, which trains on the rest.
        """
        name = read.one_of(*REPORTS)(report, "The report")
        model = self._reports[name]
        if not isinstance(splits, Iterable):
            raise read.Unreadable("splits", "a list of folds, or of (train, held) pairs", splits)
        splits = list(itertools.islice(splits, MOST_SPLITS + 1))
        pairs = read.list_of(_read_split, 1, MOST_SPLITS)(splits, "splits")
        pairs = [(model.houses[train], model.houses[held]) for train, held in pairs]
        truth = np.concatenate([model.rare[held] for _, held in pairs])
        if truth.all() or not truth.any():
            raise Mistake("the held-out rows are all of one class.", "Hold out more of them.")
        scores = model.scores(pairs)
        leaks = any(model.leaks(*pair) for pair in pairs)
        scores = scores._replace(id=self._trial_id(name, round(100 * scores.balanced), leaks))
        self.record(report=name, splits=len(pairs), **scores._asdict())
        print(
            f"{name}, trial {scores.id}: accuracy {scores.accuracy:.2f} "
            f"(never flagging: {scores.baseline:.2f}). {self.tally}\n"
            f"   Right on {scores.rare:.2f} of {truth.sum()} rare rows, "
            f"and on {scores.common:.2f} of the rest."
        )
        return scores

    def _trial_id(self, report: str, percent: int, leaks: bool) -> str:
        """Letters that vouch for a trial's result to the grader, which never sees the log.

        Sound splits disagree by so much that a score alone could be guessed.
        """
        draws = self.draws(f"trial id {report} {percent} {leaks}")
        return "".join(draws.choice(list(ID_LETTERS), ID_LENGTH))

    def _cites(self, report: str, found: dict[str, Any], leaks: bool) -> bool:
        """Whether the cited trial gave the estimate, to within rounding, and leaked or not."""
        near = round(100 * found["honest"])
        return found["trial"] in (self._trial_id(report, near + off, leaks) for off in (0, -1, 1))

    def form(self) -> read.Reader:
        score = read.number(0, 1)
        finding = read.fields(
            {"leak": read.one_of(*USES), "shuffled": score, "honest": score, "trial": _read_id}
        )
        return read.fields(dict.fromkeys(REPORTS, finding))

    def judge(self, answer: dict[str, dict[str, Any]]) -> str:
        # Any one part could be guessed, so no verdict says which report it means.
        findings = [(self._reports[name], answer[name]) for name in REPORTS]
        misses = [abs(found["shuffled"] - r.reported.balanced) for r, found in findings]
        if self.above(max(misses), ROUNDING):
            if all(abs(found["shuffled"] - r.reported.accuracy) < 0.02 for r, found in findings):
                raise Mistake(
                    "these are plain accuracies.",
                    "Never flagging anything scores nearly as well. Each trial also gives the "
                    "share got right in each class: let those two count equally.",
                )
            raise Mistake(
                "a shuffled score is not the balanced accuracy on the colleague's folds.",
                "Run each report on `case.folds`, and take the mean of `.rare` and `.common`.",
            )
        if any(found["leak"] != r.leak for r, found in findings):
            raise Mistake(
                "a leak is misnamed.",
                "Count each report's distinct houses, and read what it will be used on. What does "
                "a held-out row share with the training rows that the client's houses will not?",
            )
        unsound = [name for name in REPORTS if not self._cites(name, answer[name], leaks=False)]
        if not all(self._cites(name, answer[name], leaks=True) for name in unsound):
            raise Mistake(
                "an honest score is not the balanced accuracy of the trial that it cites.",
                "Copy each id from a trial of the same report, with the mean of that trial's "
                "`.rare` and `.common`. `case.log` lists your trials.",
            )
        if unsound:
            raise Mistake(
                "a leak is named, but is still in the cited trial.",
                "Print the houses, neighbourhoods and years on each side of your splits. What do "
                "the two sides share, or have in the wrong order, that the job will not?",
            )
        if any(self._off(r, found["honest"]) for r, found in findings):
            raise Mistake(
                "an estimate is not what the client would see.",
                "Nothing leaks now. Is any split harder than its job, or short of training rows? "
                "See how many rare rows each trial scored, too: a few give a noisy estimate.",
            )
        return "the leaks are named, and your estimates suit houses that you never saw."

    def _off(self, report: Report, estimate: float) -> bool:
        tolerance = TOLERANCE[report.leak]
        low, high = min(report.honest) - tolerance, max(report.honest) + tolerance
        return self.below(estimate, low) or self.above(estimate, high)

    def debrief(self, answer: dict[str, dict[str, Any]]) -> None:
        for name, report in self._reports.items():
            print(f"{name}, {report.leak}: {EVIDENCE[report.leak]}")
            job = round(report.honest[0], 2)
            worth = next(words for least, words in WORTH.items() if job >= least)
            print(f"   On the job it scores {job:.2f}, against 0.5 for never flagging: {worth}.")
        print("An honest estimate rests on few rare houses, so it can miss by several points.")
        charts.audit(
            {
                f"{name}: {r.leak}": (
                    r.reported.accuracy,
                    r.reported.balanced,
                    answer[name]["honest"],
                    r.honest[0],
                )
                for name, r in self._reports.items()
            }
        )


def _read_id(value: Any, where: str) -> str:
    if not isinstance(value, str) or len(value.strip()) != ID_LENGTH:
        raise read.Unreadable(where, f"the {ID_LENGTH} letters of a trial's id, in quotes", value)
    return value.strip().lower()


def _read_rows(rows: Any, where: str) -> np.ndarray:
    rows = list(rows) if isinstance(rows, range) else rows
    return np.array(read.list_of(read.whole(0, ROWS - 1), 1, ROWS - 1)(rows, where))


def _read_split(split: Any, where: str) -> Pair:
    is_pair = isinstance(split, (list, tuple)) and len(split) == 2 and not np.isscalar(split[0])
    if not is_pair:
        held = _read_rows(split, where)
        return np.setdiff1d(range(ROWS), held), held
    train, held = read.list_of(_read_rows, 2, 2)(split, where)
    if np.isin(held, train).any():
        raise Mistake("a row is on both sides of a split.", f"Look at {where}.")
    return train, held
