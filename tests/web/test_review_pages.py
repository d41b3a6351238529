from foilsmith.core.questions import Flag
from foilsmith.storage import review
from tests.stocking import bank_status, make_bank, question, stored

DRAFTS = "/review?bank_id=1&state=draft"


def first(queue):
    return stored(queue, bank_id=1)[0]


def stem_in_hand(page):
    return page.tree.get_element_by_id("stem").text_content()


def follow(person, page, key):
    return person.get(page.tree.xpath(f"//a[@aria-keyshortcuts='{key}']/@href")[0])


def test_the_evidence_is_marked_in_its_paragraph(admin, queue):
    cited = {
        "passage": "First this. Then that. Last of all.",
        "evidence": {"text": "Then that.", "source": "a.md"},
    }
    make_bank(queue, stock=[question(1, **cited)])
    [mark] = admin.get("/review").tree.xpath("//blockquote/mark")
    assert (mark.getparent().text, mark.text, mark.tail) == ("First this. ", "Then that.", " Last of all.")


def test_a_decision_moves_on_and_can_be_undone(admin, queue):
    make_bank(queue, stock=[question(1), question(2)])
    second = admin.submit(admin.get(DRAFTS).form("/1/state"))
    assert first(queue).state == "approved" and stem_in_hand(second) == "What comes after 2?"
    undone = admin.submit(second.form("/1/state"))
    assert first(queue).state == "draft" and stem_in_hand(undone) == "What comes after 1?"
    assert "admin approved it" in undone.text


def test_rejecting_needs_a_reason(admin, queue, bank):
    form = admin.get(DRAFTS).form("/1/state")
    assert "Give a reason" in admin.submit(form, state="rejected").text
    admin.submit(form, state="rejected", reason="Too easy")
    assert "Rejected: Too easy" in admin.get("/review?bank_id=1&state=rejected").text


def test_a_question_that_changed_unseen_is_not_approved(admin, editor, queue, bank):
    opened = admin.get(DRAFTS)
    editor.submit(editor.get("/review/1/edit").form("/edit"), stem="Something else?")
    refused = admin.submit(opened.form("/1/state"))
    assert refused.status == 409 and "editor changed" in refused.text
    assert stem_in_hand(refused) == "Something else?" and first(queue).state == "draft"


def test_next_and_previous_cross_pages(admin, queue):
    make_bank(queue, stock=[question(n) for n in range(1, 8)])
    page, seen = admin.get(f"{DRAFTS}&limit=2"), []
    for key in "j" * 6 + "k" * 6:
        page = follow(admin, page, key)
        seen.append(int(stem_in_hand(page)[-2]))
        assert len(page.tree.xpath("//li[@class='current']")) == 1
    assert seen == [2, 3, 4, 5, 6, 7, 6, 5, 4, 3, 2, 1]


def test_search_and_filters(admin, queue):
    make_bank(
        queue, stock=[question(1, topic="Rocks"), question(2, stem="Which volcanoes erupt?", kind="question")]
    )
    for narrowing in ("search=volcano", "kind=question", "topic=+"):
        page = admin.get(f"{DRAFTS}&{narrowing}")
        assert page.tree.xpath("//input[@name='ticked']/@value") == ["2:1"], narrowing
    assert "No question matches" in admin.get(f"{DRAFTS}&flagged=true").text


def test_bulk_actions_keep_to_the_ticks_or_the_filter(admin, queue):
    make_bank(queue, stock=[question(n, topic="odd" if n % 2 else "even") for n in range(1, 121)])
    form = admin.get(DRAFTS).form("/bulk")
    assert "Tick some" in admin.submit(form, state="approved").text
    assert "1 question. Left alone: 1" in admin.submit(form, state="retired", ticked=["1:1", "3:9"]).text
    admin.submit(admin.get(f"{DRAFTS}&topic=even").form("/bulk"), state="approved", everything="true")
    assert bank_status(queue, 1).overall.counts == {"draft": 59, "approved": 60, "rejected": 0, "retired": 1}


def test_search_says_when_another_tab_has_the_match(admin, queue):
    make_bank(queue, stock=[question(1)], approved=[question(2, stem="Is CO₂ a gas?")])
    page = admin.get(f"{DRAFTS}&search=CO2")
    assert "there are matches in Approved." in page.text
    assert (
        stem_in_hand(admin.get(page.tree.find_class("elsewhere")[0].find("a").get("href"))) == "Is CO₂ a gas?"
    )


def test_labels_are_shown_and_lead_to_their_like(admin, queue):
    labels = {
        "topic": "Maths/Sums",
        "level": "apply",
        "objective": "Count on",
        "difficulty": "Hard",
        "points": 2.5,
    }
    origin = {"method": "author", "model": "tutor", "prompt": "write@2"}
    labelled = question(1, **labels, provenance=origin, option_feedback={"y": "That counts back."})
    make_bank(queue, stock=[labelled, question(2)])
    page = admin.get(DRAFTS)
    assert "y That counts back." in page.text and "ModeltutorPromptwrite@2" in page.text.replace(" ", "")
    links = page.tree.xpath("//dl[@class='labels']//a/@href")
    assert len(links) == 5
    for address in (*links, f"{DRAFTS}&category=maths"):
        assert admin.get(address).tree.xpath("//input[@name='ticked']/@value") == ["1:1"], address


def test_formulas_code_and_images_are_shown_and_literal_text_stays_literal(admin, queue):
    stem = "Is $x^2$ in `a<b` **not** ____?\n```\nif a:\n    b()\n```\n[image: a.png] [image: lost.png]"
    images = {"a.png": {"media_type": "image/png", "data": "AAAA", "alt": '"><b>____'}}
    make_bank(queue, stock=[question(1, stem=stem, marked=True, images=images), question(2, stem=stem)])
    shown = admin.get(DRAFTS).tree.get_element_by_id("stem")
    assert shown.xpath(".//msup") and shown.xpath(".//strong/text()") == ["not"]
    assert shown.xpath(".//code/text()") == ["a<b", "if a:\n    b()"] and len(shown.find_class("blank")) == 1
    assert [dict(image.attrib) for image in shown.iter("img")] == [
        {"src": "data:image/png;base64,AAAA", "alt": '"><b>____'}
    ]
    assert "[image: lost.png]" in shown.text_content()
    assert "Is $x^2$ in `a<b` **not**" in stem_in_hand(admin.get(f"{DRAFTS}&question=2"))


def test_an_image_that_is_named_many_times_cannot_swell_the_page(admin, queue):
    images = {"a": {"media_type": "image/png", "data": "A" * 2_000_000}}
    make_bank(queue, stock=[question(1, stem="[image: a]" * 500, images=images)])
    assert len(admin.client.get(DRAFTS).data) < 32_000_000


def test_a_bulk_approval_takes_no_reason_passes_over_doubts_and_can_be_undone(admin, queue):
    make_bank(queue, stock=[question(1), question(2), question(3, answer="x")])
    ticks = {"state": "approved", "ticked": ["1:1", "2:1", "3:1"], "reason": "Wrong key"}
    page = admin.submit(admin.get(DRAFTS).form("/bulk"), **ticks)
    assert "2 questions. Passed over: 1" in page.text and first(queue).reason == ""
    assert "Put back: 2 questions" in admin.submit(page.form("/undo")).text
    assert bank_status(queue, 1).overall.counts["draft"] == 3
    assert "nothing to undo" in admin.submit(page.form("/undo")).text
    admin.submit(page.form("/bulk"), state="approved", ticked=["3:1"], include_doubted="true")
    assert bank_status(queue, 1).overall.counts["approved"] == 1


def test_two_editors_lose_no_text(admin, editor, queue, bank):
    mine, theirs = (person.get("/review/1/edit").form("/edit") for person in (admin, editor))
    editor.submit(theirs, stem="Their stem?", feedback="Their feedback.", **{"distractor-1": "their rock"})
    clash = admin.submit(mine, stem="My stem?", **{"distractor-3": "my rock"})
    assert clash.status == 409 and first(queue).question.stem == "Their stem?"
    assert "editor changed this question" in clash.text
    assert (
        clash.text.count("The saved version has:") == 1 and "The saved version has: Their stem?" in clash.text
    )

    saved = admin.submit(clash.form("/edit"))
    merged = first(queue).question
    assert (merged.stem, merged.feedback) == ("My stem?", "Their feedback.")
    assert merged.distractors == ("their rock", "marble", "my rock")
    assert "Their stem?" in saved.text  # in the history
    admin.submit(saved.form("/restore"), earlier_version="2")
    assert first(queue).question.stem == "Their stem?"


def test_a_refused_edit_keeps_what_was_typed(admin, bank):
    refused = admin.submit(admin.get("/review/1/edit").form("/edit"), stem="Mine?", answer="marble")
    assert refused.status == 422 and "the same" in refused.text
    assert refused.form("/edit").fields["stem"] == "Mine?"


def test_an_edit_disturbs_only_what_was_changed(admin, queue):
    awkward = {"passage": "Two\nlines", "tags": ("a, b",), "option_feedback": {"x": "No."}, "shuffle": False}
    make_bank(queue, stock=[question(1, answer_index=3, **awkward)])
    before = first(queue).question
    admin.submit(admin.get("/review/1/edit").form("/edit"), passage="Two\r\nlines")
    assert first(queue).version == 1
    admin.submit(admin.get("/review/1/edit").form("/edit"), **{"distractor-1": "w", "distractor-2": ""})
    changes = {"distractors": ("w", "z"), "option_feedback": {"w": "No."}, "answer_index": 2}
    assert first(queue).question == before.model_copy(update=changes)


def test_flags_follow_the_words_that_they_judged(admin, queue, bank):
    def rules():
        return {flag.rule for flag in first(queue).flags}

    def edit(**boxes):
        return admin.submit(admin.get("/review/1/edit").form("/edit"), **boxes)

    edit(stem="Which is it?", answer="gneiss")
    with queue.database.write() as session:
        also_right = Flag(rule="second-key", option="marble", message="Marble is right too.")
        review.set_flags(session, 1, first(queue).question, [also_right])
    page = edit(**{"distractor-1": "Basalt"})
    assert "Marble is right too." in page.text and len(rules()) == 2
    page = admin.submit(page.form("/swap"), distractor="0")
    assert rules() == {"second-key"}
    admin.submit(page.form("/swap"), distractor="1")
    assert first(queue).question.distractors == ("slate", "chalk", "basalt") and not rules()
