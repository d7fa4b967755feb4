"""The exchange's steps, without a browser."""

import os

import pytest
from nbgrader.utils import find_owner

LESSON = "03-log-scales"

pytestmark = pytest.mark.windows_lacks("the exchange")


def submit(room, day, text, student="ann"):
    stamp = f"2026-10-{day:02} 12:00:00.000001 UTC"
    folder = room.root / "exchange/tunelab/inbound" / f"{student}+{LESSON}+{stamp}+x"
    folder.mkdir(parents=True)
    for name, content in {"a.ipynb": text, "timestamp.txt": stamp}.items():
        (folder / name).write_text(content)
    return folder


def test_only_the_courses_own_exchange_may_be_missing(room):
    assert room.api().exchange_is_functional and not (room.root / "exchange").exists()
    room.configure(f"c.Exchange.root = {str(room.root / 'unmounted/exchange')!r}")
    assert not room.api().exchange_is_functional


def test_a_resubmission_is_collected_and_its_old_score_is_not_final(room):
    submit(room, 1, "first")
    room.nbgrader("collect", LESSON)
    room.grade("ann")
    assert room.standing()["ann"].score == 10
    submit(room, 2, "second")
    room.nbgrader("collect", LESSON)
    assert room.submitted()["ann"]["a.ipynb"] == "second"
    assert room.standing()["ann"].status == "not graded yet"


def test_links_are_not_collected(room):
    (submit(room, 1, "own") / "b.ipynb").symlink_to(room.root / "nbgrader_config.py")
    room.nbgrader("collect", LESSON)
    assert set(room.submitted()["ann"]) == {"a.ipynb", "timestamp.txt"}


def test_a_doubtful_due_date_does_not_choose_the_attempt(room):
    submit(room, 1, "first")
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate="2026-10-05 12:00:00 PDT")
    assert "tunelab due" in room.nbgrader("collect", LESSON, "--before-duedate", succeeds=False)


def test_work_that_belongs_to_another_account_is_listed_and_not_collected(room, monkeypatch):
    owner = find_owner(room.root)
    submit(room, 1, "own", student=owner)
    submit(room, 2, "forged")
    monkeypatch.setattr(os, "getuid", lambda: os.stat(room.root).st_uid + 1)  # the TA's
    said = room.nbgrader("collect", LESSON)
    assert f"bears the name ann but belongs to the account {owner}" in said
    assert list(room.submitted()) == [owner]


@pytest.mark.parametrize("step", ["release_feedback", "collect"])
def test_a_step_that_needs_the_exchange_says_that_there_is_none(room, step):
    assert "there is no exchange at" in room.nbgrader(step, LESSON, succeeds=False)


def test_a_mended_file_keeps_its_way_back(room):
    (submit(room, 1, "broken") / "submission_secret.txt").write_text("secret")
    room.nbgrader("collect", LESSON)
    room.collect({"ann.ipynb": "mended"})
    assert room.submitted()["ann"]["submission_secret.txt"] == "secret"
