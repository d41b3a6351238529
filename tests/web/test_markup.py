"""Whatever a user names or writes is shown as text, on every page."""

from foilsmith.core.documents import Block, Document
from foilsmith.core.questions import Flag
from foilsmith.storage import review
from foilsmith.storage.accounts import Role
from tests.results.support import issue
from tests.scripted import run_job
from tests.stocking import (
    evaluate_rad,
    make_bank,
    question,
    stored,
    submit_generate,
    train_complete_and_evaluate,
)
from tests.web.clients import Person, add_account, upload


def markup(label):
    """Would break out of an attribute or a textarea, and leave an element behind."""
    return f"\"'></textarea></title><x-{label}>&amp;{{{{7*7}}}}"


SHOWN = ("bank", "file", "stem", "key", "option", "spare", "passage", "evidence", "feedback", "topic", "tag")
SHOWN += ("user", "token", "reason", "flag", "warning", "vague", "model", "evaluated", "grounds", "exam")


def test_markup_appears_as_text_everywhere(app, queue):
    add_account(queue, markup("user"), Role.ADMINISTRATOR)
    person = Person(app)
    person.sign_in(markup("user"))
    hostile = question(
        1,
        id=markup("id"),
        stem=markup("stem") + " ____",
        answer=markup("key"),
        distractors=(markup("option"), "plain"),
        spares=(markup("spare"),),
        passage=markup("passage"),
        evidence={"text": markup("evidence"), "source": markup("file"), "location": markup("place")},
        feedback=markup("feedback"),
        topic=markup("topic"),
        tags=(markup("tag"),),
    )
    make_bank(queue, markup("bank"), stock=[hostile], target=9, topics={markup("topic"): 2})
    texts = [f"Each cell of the body has {markup(label)} in its wall{label}." for label in ("one", "vague")]
    blocks = [Block(text=text, location=markup("place")) for text in texts]
    document = Document(name=markup("file"), blocks=blocks, warnings=[markup("warning")])
    run_job(queue, submit_generate(queue, [document], 2, bank_id=1))
    run_job(queue, submit_generate(queue, [document], 2))
    train_complete_and_evaluate(queue, markup("model"), [hostile])
    suspect = question(
        7,
        stem="Which has the number 7?",
        answer=markup("key"),
        distractors=("cell7", "x"),
        passage=f"{markup('grounds')} has 7 as number: cell7.",
    )
    evaluate_rad(queue, markup("evaluated"), [hostile, suspect])
    edit = person.get("/review/1/edit").form("/edit")
    pages = [
        person.submit(edit, stem=markup("stem") + "?"),
        person.submit(edit, stem=markup("clash")),
        person.post("/review/1/state?bank_id=1", version=2, state="rejected", reason=markup("reason")),
        person.post("/profile/tokens", name=markup("token")),
        person.post("/schedules", bank_id=1, repeat="daily"),
        person.post("/schedules", bank_id=1, repeat="cron", cron=markup("cron"), timezone=markup("zone")),
        person.post("/banks", name=markup("bank")),
        person.post("/", text=markup("text"), topics=markup("topic"), files=upload("", "<x-upload>.txt")),
        person.post("/banks/1/import", file=upload("stem,answer,distractor1\na,b,c\nd,,e", "<x-upload>.csv")),
        Person(app).sign_in(markup("stranger")),
    ]
    person.post("/banks/1/export", topic=[markup("topic"), " "], drafts="true", allow_partial="true")
    with queue.database.write() as session:
        flag = Flag(rule=markup("rule"), message=markup("flag"))
        review.set_flags(session, 1, stored(queue, bank_id=1)[0].question, [flag])
    issue(queue, 1, markup("exam"), A=[stored(queue, bank_id=1)[0].question])
    pages += crawl(person, "/", "/review?bank_id=1&search=<x-search>", "/<x-path>")

    visited = {
        app.url_map.bind("").match(page.address.partition("?")[0])[0]
        for page in pages[10:]
        if page.status == 200
    }
    every_page = {rule.endpoint for rule in app.url_map.iter_rules() if "GET" in rule.methods}
    elsewhere = ("api.", "signin.", "static", "health", "metrics", "jobs.download", "banks.download")
    assert visited == {endpoint for endpoint in every_page if not endpoint.startswith(elsewhere)}
    for page in pages:
        assert page.status < 500
        assert not page.tree.xpath("//*[starts-with(name(), 'x-')]"), page.address
        assert not page.tree.xpath("//script[not(@src)] | //*[@style]"), page.address
        assert "script-src 'self';" in page.response.headers["Content-Security-Policy"]
    everything = " ".join(page.text for page in pages)
    assert [label for label in SHOWN if markup(label) not in everything] == []


def crawl(person, *addresses):
    pages, waiting = {}, list(addresses)
    while waiting:
        if (address := waiting.pop().partition("#")[0]) and address not in pages and "/api/" not in address:
            pages[address] = person.get(address)
            waiting += pages[address].tree.xpath("//a[not(@download)]/@href")
    return list(pages.values())


def test_a_banks_name_stays_text_in_a_downloads_header(api, queue):
    make_bank(queue, 'Week "3"; 生物/../<b>', stock=[question(1)])
    response = api.post("/api/banks/1/exports", json={"format": "html", "states": ["draft"]}, buffered=True)
    assert response.headers["Content-Disposition"].endswith(
        "filename*=UTF-8''Week-3-%E7%94%9F%E7%89%A9-b.html"
    )
    assert response.headers["Content-Disposition"].startswith("attachment;")
