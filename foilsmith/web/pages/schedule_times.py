"""A schedule's times as a form asks for them, and as a cron expression."""

import calendar
import datetime
import re
from typing import Literal, Self, get_args

from pydantic import Field

from foilsmith.core.errors import InputError
from foilsmith.web.inputs import Input, Name

Weekday = Literal["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
WEEKDAYS = dict(zip(get_args(Weekday), calendar.day_name, strict=True))
_LAST_DAY = 28  # that every month has
_SIMPLE = re.compile(r"([0-9]+) ([0-9]+) (\*|[0-9]+) \* (\S+)")


class Times(Input):
    repeat: Literal["daily", "weekdays", "weekly", "monthly", "cron"]
    weekdays: tuple[Weekday, ...] = ("MON",)
    day: int = Field(default=1, ge=1, le=_LAST_DAY)
    at: datetime.time = datetime.time(6)
    cron: Name = ""
    timezone: Name = "UTC"

    def expression(self) -> str:
        if self.repeat == "cron":
            return self.cron
        if self.repeat == "weekly" and not self.weekdays:
            raise InputError("Tick at least one day of the week.")
        days = {
            "daily": "* * *",
            "weekdays": "* * MON-FRI",
            "weekly": f"* * {','.join(day for day in WEEKDAYS if day in self.weekdays)}",
            "monthly": f"{self.day} * *",
        }
        return f"{self.at.minute} {self.at.hour} {days[self.repeat]}"

    @classmethod
    def of(cls, cron: str, timezone: str) -> Self:
        """Of a valid expression. One that the other boxes cannot say is shown as it is."""
        times = cls(repeat="cron", cron=cron, timezone=timezone)
        if not (simple := _SIMPLE.fullmatch(cron.upper())):
            return times
        minute, hour, day, weekdays = simple.groups()
        fields: dict[str, object] = {}
        if day == "*" and weekdays in ("*", "MON-FRI"):
            fields = {"repeat": "daily" if weekdays == "*" else "weekdays"}
        elif day == "*" and set(weekdays.split(",")) <= WEEKDAYS.keys():
            fields = {"repeat": "weekly", "weekdays": tuple(weekdays.split(","))}
        elif weekdays == "*" and int(day) <= _LAST_DAY:
            fields = {"repeat": "monthly", "day": int(day)}
        return times.model_copy(update=fields | {"at": datetime.time(int(hour), int(minute))})
