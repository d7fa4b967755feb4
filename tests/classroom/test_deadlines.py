from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties

from tunelab import CourseError
from tunelab.classroom.course import open_course
from tunelab.grading.times import read_moment

LESSON = "03-log-scales"
QUICK = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.mark.parametrize(
    "zone", ["-0700", "-07:00", "-7", "PDT", "pdt", "UTC-7", "GMT-07:00", "America/Los_Angeles"]
)
def test_a_zone_means_what_it_says(zone):
    assert read_moment(f"2026-10-05 12:00 {zone}") == datetime(2026, 10, 5, 19)


def test_an_hour_that_comes_twice_is_read_in_the_students_favour():
    assert read_moment("2026-11-01 01:30 America/Chicago") == datetime(2026, 11, 1, 7, 30)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-10-05", "2026-10-05 12:00", "2026-10-05 12:00:00", "05/10/2026 12:00 UTC"),
        *("2026-10-05 12:00 CST", "2026-10-05 11:59 PM", "2026-02-30 12:00 UTC"),
        *("2026-10-05 12:00 America", "2026-10-05 11:59 PM PDT"),
    ],
)
def test_an_unclear_date_is_refused(text):
    with pytest.raises(CourseError):
        read_moment(text)


@QUICK
@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.integers(-720, 840))
def test_any_offset_is_read_back(clock, minutes):
    moment = clock.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    for text in (moment.isoformat(), f"{moment:%Y-%m-%d %H:%M:%S.%f %z}"):
        assert read_moment(text) == moment.astimezone(UTC).replace(tzinfo=None)


@QUICK
@given(st.text())
def test_any_text_is_a_time_or_a_refusal(text):
    try:
        assert isinstance(read_moment(f"2026-10-05 12:00 {text}"), datetime)
    except CourseError as error:
        assert "\n" not in str(error)


def test_due_stores_the_right_time_or_refuses(room):
    assert "2026-10-05 19:00:00 UTC" in room.set_due("2026-10-05 12:00:00 -0700")
    assert "and a zone" in room.refusal("due", LESSON, "2026-10-05 12:00")
    with room.gradebook() as gradebook:
        assert gradebook.find_assignment(LESSON).duedate == datetime(2026, 10, 5, 19)
    assert "no due date" in room.set_due("none")


@pytest.mark.parametrize(
    "policy", ["c.LatePolicy.percent_per_day = 10", "c.LatePolicy.penalty_method = 'zero'"]
)
def test_a_date_from_nbgraders_reader_costs_nothing(room, policy):
    room.collect({"ann/a.ipynb": "", "ann/timestamp.txt": "2026-10-05 18:00:00 UTC"})
    room.grade("ann")
    room.set_due("2026-10-01 12:00 UTC")
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate="2026-10-05 12:00:00 -0700")
    assert not room.standing()["ann"].late and "tunelab due" in room.run("export")
    room.configure(policy)
    assert f"tunelab due {LESSON}" in room.refusal("export")
    room.set_due("2026-10-05 12:00:00 -0700")
    assert room.standing()["ann"].score == 10


@pytest.mark.parametrize(
    ("stamp", "late"),
    [
        *((f"2026-10-05 20:59:00.000001 {zone}", False) for zone in ("CEST", "+0200", "IST")),
        ("2026-10-05 12:01:00.000001 PDT", True),
        ("2026-10-05 19:01:00.000001 UTC", True),
        ("2026-10-06 09:01:00.000001 IST", True),
    ],
)
def test_a_stamp_from_the_exchange_is_late_only_if_it_surely_is(room, stamp, late):
    room.collect({"ann/a.ipynb": ""})
    (room.root / "submitted/ann" / LESSON / "timestamp.txt").write_text(stamp)
    room.set_due("2026-10-05 19:00 UTC")
    assert room.standing()["ann"].late == late


@pytest.mark.windows_lacks("colons in file names")
def test_zip_collects_stamps_are_in_utc(room):
    download = room.root / "downloaded" / LESSON / "archive"
    download.mkdir(parents=True)
    for name in ("ann_2026-10-05 19:01:00", "bo_2026-10-05 18:59:00"):
        (download / f"{name}_{LESSON}.ipynb").write_text("{}")
    pattern = r".*/(?P<student_id>\w+)_(?P<timestamp>.*)_(?P<file_id>.*)"
    room.configure(f"c.FileNameCollectorPlugin.named_regexp = {pattern!r}")
    room.nbgrader("zip_collect", LESSON)
    room.set_due("2026-10-05 19:00 UTC")
    room.run("export")
    assert {id: row["late"] for id, row in room.points().items()} == {"ann": "yes", "bo": ""}


@pytest.fixture
def late(room):
    """Ann is 25 hours late, with full marks."""
    room.collect({"ann/a.ipynb": "", "ann/timestamp.txt": "2026-10-06 20:00:00 UTC"})
    room.set_due("2026-10-05 12:00 PDT")
    room.grade("ann")
    return room


def test_the_late_policy_is_off_by_default(late):
    one = late.standing()["ann"]
    assert (one.late, one.score) == (True, 10)


@pytest.mark.parametrize(("percent", "score"), [(10, 8), (100, 0)])
def test_the_policy_covers_manual_marks_too(late, percent, score):
    late.configure(f"c.LatePolicy.percent_per_day = {percent}")
    assert late.standing()["ann"].score == score


def test_a_corrected_date_or_an_extension_lifts_a_stored_penalty(late):
    late.configure("c.LatePolicy.percent_per_day = 10")
    course = open_course()
    with late.gradebook() as gradebook:
        gradebook.update_or_create_submission(LESSON, "ann", timestamp=datetime(2026, 10, 6, 20))
        where = {
            "notebook": LESSON,
            "assignment": LESSON,
            "student": "ann",
            "db_url": course.db_url,
        }
        AssignLatePenalties(parent=course).preprocess(new_notebook(), {"nbgrader": where})
        assert gradebook.find_submission(LESSON, "ann").late_submission_penalty == 2
        gradebook.grant_extension(LESSON, "ann", hours=2)
    assert late.standing()["ann"].score == 9
    late.set_due("2026-10-06 12:00 PDT")
    assert late.standing()["ann"].score == 10
