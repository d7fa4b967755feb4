"""Lesson 7's case: a file of house sales, merged from four offices, with faults of its own."""

import functools
from typing import Any

import numpy as np

from tunelab import data
from tunelab.cases import Case, read
from tunelab.checks import Mistake
from tunelab.plots import feature_scaling as charts

Columns = dict[str, np.ndarray]
Repairs = dict[str, Any]

OFFICES = ("A", "B", "C", "D")
SIZES = ("area", "ground_floor", "basement", "garage")
FEATURES = (*SIZES, "year_built")
COLUMNS = ("entry", "office", "sold", "price", *FEATURES)
SALES, MOST_MERGED = 600, 6
GAP_SHARE, TYPO_SHARE, TYPO_CLIP = 0.18, 0.03, 0.05
# A column must keep this share of the score that the intended repair gives it.
BAR = 0.88
# A score hardly notices these faults in a repair, so they have limits of their own: the error in a
# unit's factor (as a logarithm), the share clipped, and the share of new sales merged needlessly.
UNIT_ERROR, MOST_CLIPPED, MERGED_SHARE = 0.2, 0.1, 0.01
# How many square feet, or dollars, one of each unit holds.
SIZE_UNITS = {"square metres": 10.764, "square yards": 9.0, "hundreds of square feet": 100.0}
PRICE_UNITS = {"thousands of dollars": 1000.0, "cents": 0.01}
MARKERS = {
    "area": (0, -1, -99, 9999),
    "ground_floor": (0, -1, -99, 9999),
    "basement": (-1, -99, 8888, 9999),
    "garage": (-1, -99, 999, 9999),
    "year_built": (0, -1, 1900, 9999),
}
MERGED = (
    "different sales are taken for one.",
    "Houses on one street can be built alike, in this file or among the next sales. Count the "
    "distinct rows, and keep every column on which a sale and its repeat agree.",
)
THROWN_AWAY = (
    "a repair throws sound values away.",
    "Houses that differ now look the same to the model. Compare case.show() before and after "
    "your repairs. Does each one mend a fault that you saw, and little more?",
)

TIMES = {"times": read.fields({}, dict.fromkeys(OFFICES, read.number(1e-6, 1e6)))}
MENDS = TIMES | {"missing": read.number(-1e9, 1e9), "clip": read.number(0, 0.49)}
FORM = read.fields(
    {},
    {"same_sale": read.list_of(read.one_of(*COLUMNS), 0, len(COLUMNS))}
    | {"price": read.fields({}, TIMES)}
    | dict.fromkeys(FEATURES, read.fields({}, MENDS)),
)


@functools.cache
def _real_sales() -> Columns:
    """The ordinary sales only, so that every fault in a case is a planted one."""
    ames = data.ames()
    ames["sold"] = 100 * ames["year_sold"] + ames["mo_sold"]
    sources = "sold sale_price gr_liv_area first_flr_sf total_bsmt_sf garage_area year_built"
    ordinary = ames["sale_condition"] == "Normal"
    return {name: ames[source][ordinary] for name, source in zip(COLUMNS[2:], sources.split())}


def _rows(sales: Columns, rows: Any) -> Columns:
    return {name: column[rows] for name, column in sales.items()}


def _first_rows(sales: Columns, key: list[str]) -> np.ndarray:
    """The first of each set of rows that agree on all the columns in `key`."""
    first: dict[tuple[Any, ...], int] = {}
    for row, values in enumerate(zip(*(sales[name].tolist() for name in key))):
        first.setdefault(values, row)
    return np.array(list(first.values()))


def _factors(repairs: Repairs, name: str) -> np.ndarray:
    return np.array([repairs.get(name, {}).get("times", {}).get(office, 1) for office in OFFICES])


def _converted(sales: Columns, repairs: Repairs, name: str) -> np.ndarray:
    """A column in the units that `repairs` give it, with NaN for its gaps."""
    values = sales[name] * _factors(repairs, name)[np.searchsorted(OFFICES, sales["office"])]
    return np.where(sales[name] == repairs.get(name, {}).get("missing", np.nan), np.nan, values)


def _mended(train: Columns, sales: Columns, repairs: Repairs, name: str) -> np.ndarray:
    """The same, clipped at limits that come from `train`."""
    values, known = (_converted(rows, repairs, name) for rows in (sales, train))
    if (share := repairs.get(name, {}).get("clip")) and not np.isnan(known).all():
        return values.clip(*np.nanquantile(known, [share, 1 - share]))
    return values


def _label(name: str, repairs: Repairs) -> str:
    """Clipping draws a stripe that could pass for a marker, so a panel says what was done."""
    mends = repairs.get(name, {})
    notes = ["tails clipped"] * bool(mends.get("clip")) + ["gaps not drawn"] * ("missing" in mends)
    return f"{name}\n({', '.join(notes)})" if notes else name


def _scores(train: Columns, val: Columns, log_prices: np.ndarray, repairs: Repairs) -> Columns:
    """Each feature's R squared on `val`. Gaps get a flag, so their fill does not matter."""
    found, target = {}, np.log(_converted(train, repairs, "price"))
    for name in FEATURES:
        x, x_val = (
            np.column_stack([np.ones(len(values)), np.nan_to_num(values), np.isnan(values)])
            for values in (_mended(train, rows, repairs, name) for rows in (train, val))
        )
        errors = x_val @ np.linalg.lstsq(x, target)[0] - log_prices
        found[name] = 1 - np.mean(errors**2) / log_prices.var()
    return found


class MergedSales(Case):
    """`sales` is the file, by column. `show` draws it, and `run` tries repairs on it."""

    lesson = "07-feature-scaling"
    par = 8

    def __init__(self, name: str, term: str = "") -> None:
        super().__init__(name, term)
        draws, real = self.draws("faults"), _real_sales()
        count = len(real["price"])
        sales = _rows(real, draws.permutation(count))
        sales["office"] = np.array(OFFICES)[np.arange(count) % len(OFFICES)]
        self._true_log_prices = np.log(sales["price"][SALES:])

        typos, *others = draws.shuffled(SIZES)
        odd = draws.pick([*others, "price"])
        *gappy, sound = draws.shuffled(n for n in [*others, "year_built"] if n != odd)
        unit, factor = draws.pick((PRICE_UNITS if odd == "price" else SIZE_UNITS).items())
        office = draws.pick(OFFICES)
        self._intended: Repairs = {odd: {"times": {office: factor}}, typos: {"clip": TYPO_CLIP}}
        self._evidence = [
            f"Office {office} gave {odd} in {unit}: its sales formed a cloud of their own.",
            f"A few values of {typos} had an extra zero: a thin tail, from every office.",
        ]
        sales[odd] = np.where(sales["office"] == office, (sales[odd] / factor).round(2), sales[odd])
        sales[typos][: round(TYPO_SHARE * SALES)] *= 10  # the rows are in a random order
        sales[typos][SALES : SALES + round(TYPO_SHARE * (count - SALES))] *= 10
        for column in gappy[: draws.whole(1, 2)]:
            marker = draws.pick(MARKERS[column])
            sales[column][draws.uniform(size=count) < GAP_SHARE] = marker
            self._intended[column] = {"missing": marker}
            self._evidence.append(f"In {column}, {marker} meant unknown: one value at every price.")
        self._held_back = _rows(sales, slice(SALES, None))

        copied = draws.permutation(SALES)[: draws.whole(40, 90)]
        revised = draws.pick(["price", "sold", sound])
        self._key_columns = [name for name in COLUMNS[2:] if name != revised]
        self._sale = np.concatenate([np.arange(SALES), copied])  # which sale each row records
        file = _rows(sales, self._sale)
        is_december = (revised == "sold") & (file["sold"][SALES:] % 100 == 12)
        file[revised][SALES:] += (
            100 if revised == "price" and odd != "price" else 1 - 2 * is_december
        )
        self._evidence.append(
            f"{len(copied)} sales were sent again, under a new entry and with {revised} corrected: "
            "they matched in every other column."
        )
        order = draws.permutation(len(self._sale))
        self._sale, self._file = self._sale[order], _rows(file, order)
        self._file["entry"] = np.arange(1.0, len(order) + 1)
        self.sales = {column: self._file[column].copy() for column in COLUMNS}

    def note(self) -> str:
        return (
            "> I merged the house sales from our four offices, A to D. The registry counts "
            f"{SALES} sales, yet I have {len(self._sale)} rows, no two equal. For the town's "
            "report I predict log price from each of five measurements on its own: `area`, "
            "`ground_floor`, `basement`, `garage` and `year_built`. Each used to give an R² of "
            "about 0.3 to 0.6. Now some give next to nothing, and z-scores made no difference. "
            "Sizes should be in square feet, and prices in dollars. Can you mend the file? Your "
            "repairs must also work on the sales that these offices send next."
        )

    def show(self, repairs: Any = None) -> None:
        """Draw price against each measurement, after any `repairs`. Looking costs no trial."""
        repairs = FORM({} if repairs is None else repairs, "repairs")
        self._draw("Price against each measurement", repairs)

    def run(self, repairs: Any) -> None:
        """One trial: each measurement's R² after `repairs`, cross-validated within the file."""
        repairs = FORM(repairs, "repairs")
        kept = self._kept(repairs)
        if len(kept) < SALES // 10:
            failure = Mistake(*MERGED)
            failure.exercise = "case"
            raise failure
        # A row stays in its half whatever else is dropped, so that trials can be compared.
        halves = [_rows(self._file, kept[kept % 2 == half]) for half in (0, 1)]
        folds = [
            _scores(train, val, np.log(_converted(val, repairs, "price")), repairs)
            for train, val in (halves, halves[::-1])
        ]
        scores = {name: float(folds[0][name] + folds[1][name]) / 2 for name in FEATURES}
        self.record(repairs=repairs, rows=len(kept), scores=scores)
        print(f"{len(kept)} rows. R²:", ", ".join(f"{k} {r2:z.2f}" for k, r2 in scores.items()))
        print(self.tally)

    def form(self) -> read.Reader:
        return FORM

    def judge(self, answer: Repairs) -> str:
        # A verdict names the kind of fault, but never the column, the office or the value.
        kept = self._kept(answer)
        distinct = len(np.unique(self._sale[kept]))
        if distinct < SALES - MOST_MERGED:
            raise Mistake(*MERGED)
        if len(kept) > distinct:
            raise Mistake(
                "some sales are still counted twice.",
                "They weigh double in the fit, and can land on both sides of a split. A row that "
                "is sent again need not match in every column. Leave out each column in turn, and "
                "compare the number of distinct rows with the registry's.",
            )
        told_apart, at_best = (
            len(_first_rows(self._held_back, key))
            for key in (answer["same_sale"], self._key_columns)
        )
        if told_apart < (1 - MERGED_SHARE) * at_best:
            raise Mistake(*MERGED)
        self._judge_units(answer)
        self._judge_markers(answer)
        if any(answer.get(name, {}).get("clip", 0) > MOST_CLIPPED for name in FEATURES):
            raise Mistake(*THROWN_AWAY)
        train = _rows(self._file, kept)
        found, possible = (
            _scores(train, self._held_back, self._true_log_prices, repairs)
            for repairs in (answer, self._intended)
        )
        for name in FEATURES:
            if self.below(float(found[name]), BAR * float(possible[name])):
                raise self._mistake(answer, name)
        return "each sale counts once, and every measurement predicts the price of new sales."

    def _kept(self, repairs: Repairs) -> np.ndarray:
        """The first row of each sale."""
        return _first_rows(self._file, repairs.get("same_sale") or ["entry"])

    def _judge_units(self, answer: Repairs) -> None:
        for name in ("price", *FEATURES):
            errors = np.log(_factors(answer, name) / _factors(self._intended, name))
            if self.above(float(np.abs(errors).max()), UNIT_ERROR):
                raise Mistake(
                    "the rows do not all use the unit asked for.",
                    "Scaling treats a whole column alike, so it cannot mend this. Compare the "
                    "offices' medians in each column, price included, after your repairs.",
                )

    def _judge_markers(self, answer: Repairs) -> None:
        for name in FEATURES:
            given, marker = (each.get(name, {}).get("missing") for each in (answer, self._intended))
            if given == marker:
                continue
            if given is not None and given in self._file[name]:
                raise Mistake(
                    "a true value is treated as unknown.",
                    "Filling it invents what the house does not have. Look at the prices of the "
                    "houses with each value that you called missing: a marker turns up at every "
                    "price, and a true value keeps to the trend.",
                )
            if marker is not None:
                raise Mistake(
                    "a number that means unknown is still believed.",
                    "Count each column's values with np.unique(..., return_counts=True). Is one "
                    "far commoner than it should be, at every price?",
                )

    def _mistake(self, answer: Repairs, name: str) -> Mistake:
        """Why the feature `name` falls short, although its units and markers are right."""
        if answer.get(name, {}).get("clip", 0) < self._intended.get(name, {}).get("clip", 0):
            return Mistake(
                "a few wild values still steer a fit.",
                "They have great leverage. Find them in case.show(repairs), and count them. A "
                "share to clip must be larger than theirs, or its limit is one of them.",
            )
        return Mistake(*THROWN_AWAY)

    def debrief(self, answer: Repairs) -> None:
        print(*self._evidence, sep="\n")
        self._draw("After your repairs, every measurement rises with the price", answer)

    def _draw(self, title: str, repairs: Repairs) -> None:
        sales = _rows(self._file, self._kept(repairs))
        features = {
            _label(name, repairs): _mended(sales, sales, repairs, name) for name in FEATURES
        }
        charts.by_office(title, features, _converted(sales, repairs, "price"), sales["office"])
