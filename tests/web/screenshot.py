"""`python -m tests.web.screenshot` generates questions from the example chapter and saves docs/review.png."""

import tempfile
from pathlib import Path

from foilsmith.core.settings import Settings
from tests.web.browsing import (
    CHAPTER,
    ROOT,
    become_administrator,
    chromium,
    press,
    serving,
    type_key,
    watch_job,
)


def main():
    cache = str(Settings().model_cache)
    with (
        tempfile.TemporaryDirectory() as home,
        serving(Path(home), FOILSMITH_CACHE_DIR=cache) as link,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        become_administrator(page, link)
        page.get_by_label("Choose or drop documents").set_input_files(CHAPTER)
        press(page, "Generate questions")
        print(watch_job(page))
        page.get_by_label("Bank").fill("Earth science")
        press(page, "Add to bank")
        press(page, "Review", "link")
        # The first question that has spares, so that the picture shows them.
        while not page.get_by_role("radiogroup").count():
            type_key(page, "j")
        page.screenshot(path=ROOT / "docs" / "review.png")


if __name__ == "__main__":
    main()
