"""Editing a question, by its form and by the API."""

import pytest

from foilsmith.storage import members
from foilsmith.storage.members import Right
from foilsmith.web.pages.edit_boxes import changes_in, merge, saved_boxes
from tests.stocking import make_bank, question, stored
from tests.web.clients import Person, add_account, program

BOTH = question(1, answer="Both A and B", distractors=("Neon", "Argon", "Iron"), answer_index=3)


def first(queue):
    return stored(queue, bank_id=1)[0]


def edit(person, **boxes):
    return person.submit(person.get("/review/1/edit").form("/edit"), **boxes)


def patch(api, queue, **fields):
    return api.patch("/api/questions/1", json={"version": first(queue).version, **fields})


@pytest.mark.parametrize(
    ("mine", "theirs", "merged", "clashes"),
    [
        ("ash,birch,", "birch,cedar", "birch", ""),
        ("ash,birches,cedar", "birch,cedar", "birches,cedar", ""),
        (",birch,cedar", "ash,birches,cedar", "birches,cedar", ""),
        (",birch,cedar", "birch,cedar", "birch,cedar", ""),
        ("ash,birch,elm", "birches,cedar", "birches,elm", ""),
        ("ash,birch,cedar,elm", "ash,birch,cedar,fir", "ash,birch,cedar,fir,elm", ""),
        (",birch,cedar,elm", "ash,birch,cedar,elm", "birch,cedar,elm", ""),
        ("ash,birch,cedars", "cedar,ash,birch", "ash,birch,cedars", ""),
        ("ashes,birch,cedar", "birch,cedar", "ashes,birch,cedar", "distractor-1"),
        ("ash,,cedar", "ash,birches,cedar", "ash,cedar", "distractor-2"),
    ],
)
def test_two_peoples_distractors_are_merged_by_their_text(mine, theirs, merged, clashes):
    opened = question(1, distractors=("ash", "birch", "cedar"))
    my_boxes, their_boxes = (saved_boxes(question(1, distractors=each.split(","))) for each in (mine, theirs))
    boxes, clashing = merge(saved_boxes(opened), my_boxes, their_boxes)
    assert (",".join(changes_in(boxes, opened)["distractors"]), ",".join(clashing)) == (merged, clashes)


def test_two_removals_both_count_and_feedback_stays_with_its_option(admin, editor, queue):
    make_bank(queue, stock=[question(1, option_feedback={"x": "Not x.", "y": "Not y."})])
    mine = admin.get("/review/1/edit").form("/edit")
    edit(editor, **{"distractor-1": ""})
    admin.submit(admin.submit(mine, **{"distractor-3": ""}).form("/edit"))
    assert (first(queue).question.distractors, first(queue).question.option_feedback) == (
        ("y",),
        {"y": "Not y."},
    )


def test_letters_are_shown_and_guarded(admin, api, queue):
    make_bank(queue, approved=[BOTH])
    assert (
        "A. Neon" in admin.get("/review").text and "Distractor 2 Option B" in admin.get("/review/1/edit").text
    )
    assert patch(api, queue, distractors=["Argon", "Iron"]).status_code == 422
    assert patch(api, queue, distractors=["Neon", "Argon", "Lead"]).json["state"] == "approved"
    warned = edit(admin, **{"distractor-1": ""})
    assert warned.status == 422 and "“Both A and B” names options by their letters" in warned.text
    admin.submit(warned.form("/edit"), letters_checked="true")
    assert (first(queue).question.options, first(queue).state) == (["Argon", "Lead", "Both A and B"], "draft")


def test_a_fixed_order_outlives_a_removal_and_a_new_key(api, queue):
    make_bank(queue, stock=[question(1, answer_index=2, shuffle=False)])
    patch(api, queue, distractors=["y", "z"])
    assert first(queue).question.options == ["y", "n2", "z"]
    patch(api, queue, answer="z", distractors=["y", "n2"])
    assert (first(queue).question.options, first(queue).question.answer) == (["y", "n2", "z"], "z")


def test_27_options_are_refused(admin, api, queue):
    make_bank(queue, stock=[question(1, distractors=tuple(f"d{n}" for n in range(25)))])
    refused = edit(admin, **{"distractor-26": "one more"})
    assert "27 options" in refused.text and refused.form("/edit").fields["distractor-26"] == "one more"
    assert patch(api, queue, distractors=[f"d{n}" for n in range(26)]).status_code == 422


def test_a_new_or_restored_key_is_a_draft_unless_approved_in_the_same_step(admin, api, queue):
    make_bank(queue, approved=[question(1)])
    assert "a draft again" in edit(admin, answer="two").text and first(queue).state == "draft"
    page = edit(admin, answer="three", approve="true")
    assert first(queue).state == "approved"
    admin.submit(page.form("/restore"))
    assert (first(queue).question.answer, first(queue).state) == ("two", "draft")
    restore = {"version": 4, "earlier_version": 1, "approve": True}
    assert api.post("/api/questions/1/restore", json=restore).json["state"] == "approved"
    assert patch(api, queue, answer="four").json["state"] == "draft"
    assert patch(api, queue, approve=True).json["state"] == "approved"


def test_someone_who_may_not_approve_cannot_by_editing_or_undoing(app, api, queue):
    make_bank(queue, approved=[question(1), question(2)])
    account = add_account(queue, "helper")
    with queue.database.write() as session:
        members.set_shared(session, 1, False)
        members.set_member(session, 1, account, Right.EDIT)
    helper, person = program(app, queue, account), Person(app)
    assert patch(helper, queue, stem="Reworded?").json["state"] == "draft"
    person.sign_in("helper")
    assert not person.get("/review").tree.xpath("//*[@value='approved' or @name='approve']")
    retire = {"state": "retired", "questions": [{"id": 2, "version": 1}]}
    undo = {"bank_id": 1, "undo": helper.post("/api/questions/states", json=retire).json["undo"]}
    assert helper.post("/api/questions/states/undo", json=undo).status_code == 403
    assert api.post("/api/questions/states/undo", json=undo).json["changed"] == 1


def test_a_viewer_is_offered_no_change(app, queue):
    make_bank(queue, stock=[question(1, spares=("w",))])
    account, viewer = add_account(queue, "viewer"), Person(app)
    with queue.database.write() as session:
        members.set_shared(session, 1, False)
        members.set_member(session, 1, account, Right.VIEW)
    viewer.sign_in("viewer")
    page = viewer.get("/review")
    assert "What comes after 1?" in page.text and "but not change it" in viewer.get("/review/1/edit").text
    assert not page.tree.xpath("//main//form[@method='post']//button[not(@disabled)]")


def test_the_api_names_what_a_bulk_approval_passed_over(api, queue):
    make_bank(queue, stock=[question(1), question(2, answer="x")])
    everything = {"state": "approved", "matching": {"bank_id": 1}}
    assert api.post("/api/questions/states", json=everything).json["passed_over"] == [2]
    assert api.post("/api/questions/states", json=everything | {"include_doubted": True}).json["changed"] == 1


def test_labels_are_set_filtered_by_and_removed(admin, api, queue):
    make_bank(queue, stock=[question(1), question(2)])
    labels = {"topic": "A/B", "level": "apply", "objective": "Count", "difficulty": "hard", "points": 0}
    edit(admin, **labels)
    assert first(queue).question.model_dump(include=set(labels)) == labels
    found = api.get(
        "/api/questions?bank_id=1&category=a&level=apply&objective=count&difficulty=Hard&points=0"
    )
    assert [item["id"] for item in found.json["items"]] == [1]
    assert patch(api, queue, **dict.fromkeys(labels, "")).json["question"]["points"] is None
    assert api.get("/api/questions?bank_id=1&level=apply").json["items"] == []


def test_a_true_false_question_stays_one(admin, api, queue):
    make_bank(queue, stock=[question(1, kind="true-false", answer="True", distractors=("False",))])
    form = admin.get("/review/1/edit").form("/edit")
    assert "distractor-1" not in form.fields and form.inputs["answer"].value_options == ["True", "False"]
    admin.submit(form)
    assert first(queue).version == 1
    admin.submit(form, answer="False")
    assert (first(queue).question.answer, first(queue).question.distractors) == ("False", ("True",))
    assert patch(api, queue, answer="true").json["question"]["distractors"] == ["False"]
    assert patch(api, queue, distractors=["False", "Maybe"]).status_code == 422


def test_line_breaks_and_indentation_are_kept(admin, api, queue):
    make_bank(queue, stock=[question(1, distractors=("   7", "y"))])
    edit(admin, stem="\r\n    if a:\r\n\tb()\r\n\r\nWhy?  ", **{"distractor-2": " w "})
    assert (first(queue).question.stem, first(queue).question.distractors) == (
        "    if a:\n\tb()\n\nWhy?",
        ("   7", "w"),
    )
    assert patch(api, queue, answer="  a\n b").json["question"]["answer"] == "  a\n b"


def test_a_new_formula_is_shown_as_one_and_the_rest_keeps_its_meaning(admin, queue):
    make_bank(queue, stock=[question(1, distractors=("`ls`", "y"))])
    page = edit(admin, stem="What is $x^2$?", **{"distractor-2": "w"})
    assert page.tree.xpath("//*[@id='stem']//msup")
    assert page.tree.xpath("//form//li//div[@class='text rich']/text()") == ["n2", "`ls`", "w"]


def test_errors_use_the_words_of_the_page_or_of_the_request(admin, api, queue):
    make_bank(queue, stock=[question(1)])
    assert "Points must be at most 10,000." in edit(admin, points="10001").text
    assert "Topic is too long. Keep it to 500 characters." in edit(admin, topic="t" * 501).text
    error = patch(api, queue, points="many", stme="?").json["error"]
    assert error["details"] == ["points must be a number.", "stme is not known here. Check its spelling."]
    refused = admin.post("/", text="Some text.", kinds="cloze", seed=2**31)
    assert "Seed must be at most 2,147,483,647." in refused.text
