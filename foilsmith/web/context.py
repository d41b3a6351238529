"""What a view can reach: the queue, the store, the settings and whoever is asking."""

from typing import cast

from flask import current_app, g, request

from foilsmith.storage.accounts import Account
from foilsmith.storage.database import Database
from foilsmith.storage.permissions import seen_by
from foilsmith.tasks.queue import JobQueue
from foilsmith.web.settings import WebSettings


def queue() -> JobQueue:
    return cast(JobQueue, current_app.extensions["foilsmith.queue"])


def database() -> Database:
    """As whoever is asking may see it. `queue().database` hides nothing."""
    return seen_by(queue().database, g.get("account"))


def options() -> WebSettings:
    return cast(WebSettings, current_app.extensions["foilsmith.options"])


def account() -> Account:
    return cast(Account, g.account)


def author() -> str:
    return account().name


def is_api() -> bool:
    """Whether programs ask here, which send a token and are refused in JSON."""
    return request.path.split("/")[1] in ("api", "metrics")
