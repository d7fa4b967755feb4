"""One lesson's way through the exchange and back, by clicking, with the course as configured."""

import uuid

import nbformat
from playwright.sync_api import expect

from scripts.scratch_course import ScratchCourse, answered
from tests.grading.graded import FULL, LESSON, workers_in

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
COMMENT = "Say which range you would try."


def open_tab(page, lab, name):
    # A new workspace has no other tabs. With `?reset`, a click on a link can reload the page.
    page.goto(lab.url(f"lab/workspaces/{uuid.uuid4().hex}"))
    expect(page.locator(".jp-Launcher")).to_be_visible()
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name=name).click()


def formgrader(page, lab):
    open_tab(page, lab, "Formgrader")
    return page.frame_locator("iframe")


def press(frame, button, row=LESSON):
    """Click a button in one of the formgrader's tables, and see that it worked."""
    frame.locator("tr", has_text=row).locator(f"td.{button} a").click()
    dialog = frame.locator(".modal.in")
    expect(dialog.locator(".modal-title")).to_be_visible()
    assert dialog.locator(".modal-title").inner_text() == "Success", dialog.inner_text()
    dialog.get_by_role("button", name="Close").last.click()
    expect(frame.locator(".modal-backdrop")).to_have_count(0)


def do_the_work(path):
    """Answer, with a script in the code, in the written answer and in an output."""
    notebook = answered(LESSON, {"judgement": SCRIPT})
    cell = next(cell for cell in notebook.cells if cell.id == "grid_size")
    cell.source += f"\n# {SCRIPT}"
    cell.outputs = [nbformat.v4.new_output("display_data", {"text/html": SCRIPT})]
    nbformat.write(notebook, path)


def assert_inert(body):
    expect(body).to_contain_text(SCRIPT)
    assert not body.locator("img[onerror]").count()
    assert body.evaluate("() => window.ran") is None


def test_from_release_to_fetched_feedback(page, start_lab, tmp_path):
    course = ScratchCourse(tmp_path)
    lab = start_lab(tmp_path)
    press(formgrader(page, lab), "release")

    open_tab(page, lab, "Assignment List")
    page.get_by_role("button", name="Fetch", exact=True).click()
    fetched = page.locator("#fetched_assignments_list")
    fetched.get_by_text(LESSON).first.click()
    do_the_work(tmp_path / LESSON / f"{LESSON}.ipynb")
    fetched.get_by_role("button", name="Validate").click()
    expect(page.locator(".jp-Dialog")).to_be_visible()
    assert "passes all the tests" in page.locator(".jp-Dialog").inner_text()
    page.locator(".jp-Dialog").get_by_role("button", name="OK").click()
    fetched.get_by_role("button", name="Submit").click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text(LESSON)

    frame = formgrader(page, lab)
    press(frame, "collect")
    frame.locator("tr", has_text=LESSON).locator("td.num-submissions a").click()
    expect(frame.locator("td.autograde a")).to_be_visible()
    (ready,) = workers_in(course)
    press(frame, "autograde", row="needs autograding")
    assert workers_in(course) == [ready]
    frame.locator("td.student-name a").click()
    frame.locator("td.name a", has_text=LESSON).click()
    expect(frame.locator("input#grid_size_check")).to_have_attribute("placeholder", "2")
    assert_inert(frame.locator("body"))
    for field, text, saved in (
        ("#judgement", "1.5", "grade"),
        ("#judgement-comment", COMMENT, "comment"),
    ):
        with page.expect_response(f"**/api/{saved}/*"):
            frame.locator(field).fill(text)
            frame.locator(field).blur()

    frame = formgrader(page, lab)
    press(frame, "generate-feedback")
    press(frame, "release-feedback")

    open_tab(page, lab, "Assignment List")
    page.get_by_role("button", name="Fetch Feedback").click()
    expect(page.get_by_text("view feedback")).to_be_visible()
    [feedback] = (tmp_path / LESSON).glob("feedback/*/*.html")
    page.goto(feedback.as_uri())  # as a plain file, with no help from JupyterLab's sandbox
    expect(page.locator(".total")).to_have_text(f"{FULL + 1.5} of {FULL + 2} points")
    expect(page.locator(".comment")).to_contain_text(COMMENT)
    assert_inert(page.locator("body"))
    assert "Logging error" not in lab.log.read_text()
