"""Every list, of the API and of the pages, past its first page."""

from foilsmith.core.jobs import ReplenishSpec
from foilsmith.storage import tokens
from foilsmith.storage.paging import PAGE_SIZE
from tests.results.support import add, issue, plain
from tests.scripted import chapter, run_job
from tests.stocking import evaluate_rad, examples, make_bank, question, question_set, submit, submit_generate
from tests.web.clients import add_account
from tests.worker.test_healing import give_results


def rejecting(queue, count):
    """A job that has turned down so many drafts."""
    return run_job(queue, submit_generate(queue, [chapter(count, "vague")], count, kinds=["cloze"])).job.id


def test_each_list_of_the_api_is_the_same_an_item_at_a_time(api, queue, administrator):
    subjects = ("cell", "rock", "fern")
    bank_id = make_bank(
        queue, documents=[chapter(9, each) for each in subjects], approved=examples(50), target=60
    )
    for hour, name in enumerate(subjects):
        add_account(queue, name)
        add(queue, issue(queue, bank_id, name, A=examples(2)), plain({name: ["x", "y"]}, examples(2)))
        api.post(f"/api/banks/{bank_id}/exports", json={"format": "jsonl"}, buffered=True)
        with queue.database.write() as session:
            tokens.issue_api_token(session, administrator, name)
        queue.schedule(ReplenishSpec(bank_id=bank_id), f"0 {hour} 1 1 *", "UTC", "ada")
        run_job(queue, submit(queue, "train-distractors", name=name, bank_id=bank_id))
        _, rad = evaluate_rad(queue, name)
    give_results(queue, bank_id, ["wrong key"] * 3)
    run_job(queue, submit(queue, "heal", bank_id=bank_id))
    check = run_job(queue, submit(queue, "check", question_set_id=question_set(queue, examples(3)))).job.id
    jobs = {"rad": rad, "verdicts": check, "rejections": rejecting(queue, 3)}

    lists = [
        path
        for path, methods in api.get("/api/openapi.json").json["paths"].items()
        if "after" in {each.get("name") for each in methods.get("get", {}).get("parameters", ())}
    ]
    assert len(lists) >= 12
    for path in lists:
        address = path.format(bank_id=bank_id, job_id=jobs.get(path.rpartition("/")[2]))
        query = {"bank_id": bank_id, "limit": 200} if path == "/api/questions" else {}
        whole, walked, after = api.get(address, query_string=query).json["items"], [], {}
        while len(walked) <= len(whole):
            page = api.get(address, query_string=query | after | {"limit": 2}).json
            walked += page["items"]
            if page["next_cursor"] is None:
                break
            after = {"after": page["next_cursor"]}
        assert len(whole) > 2 and walked == whole, path


def walk(person, address, items):
    """What `items` finds on each page, by the pages' own links."""
    pages = [person.get(address)]
    while following := pages[-1].tree.xpath("//a[.='Next page']/@href"):
        pages.append(person.get(following[0]))
    assert len(pages) > 1, address
    return [each.text_content() for page in pages for each in page.tree.xpath(items)]


def test_the_pages_of_a_list_hold_each_item_once_and_keep_its_filter(admin, queue):
    count = PAGE_SIZE + 5
    obvious = [question(number, id=f"o{number}", answer=f"obvious {number}") for number in range(count)]
    _, rad = evaluate_rad(queue, items=[*obvious, *examples(3, start=900)])
    made = run_job(queue, submit_generate(queue, [chapter(2 * count)], count)).job.id
    set_id = question_set(queue, examples(count))
    for _ in range(count):
        queue.cancel(submit(queue, "evaluate-answerer", question_set_id=set_id))
    for address, items, expected in (
        (f"/jobs/{rad}?verdict=guessable", "//article/header/span[1]", count + 1),
        (f"/jobs/{made}", "//article", count),
        (f"/jobs/{rejecting(queue, count)}/rejections?rule=vague", "//tbody/tr", count),
        ("/jobs?state=cancelled", "//tbody/tr", count),
        ("/evaluations", "//*[@id='evaluations']/section", count + 1),
    ):
        found = walk(admin, address, items)
        assert len(found) == len(set(found)) == expected, address
