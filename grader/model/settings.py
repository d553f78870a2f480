"""`course.toml`."""

import re
import tomllib
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from ..util.problems import GraderError, did_you_mean, guess_at
from ..util.text import decode


def _needs_time_of_day(value: Any) -> Any:
    if isinstance(value, datetime) or (isinstance(value, str) and re.search(r"\d:\d\d", value)):
        return value
    day = value if isinstance(value, date) else "2027-04-16"
    raise ValueError(f"give the day and the time, as in {day}T18:00:00")


def _in_course_zone(moment: datetime, info: ValidationInfo) -> datetime:
    if moment.tzinfo:
        return moment
    zone = (info.context or {}).get("time_zone")
    if not zone:
        raise ValueError('set a time_zone such as "Europe/Vienna", or add an offset such as +02:00')
    local = moment.replace(tzinfo=_zone(zone))
    if local.astimezone(UTC) != local.replace(fold=1).astimezone(UTC):
        raise ValueError(f"the clocks change at that time in {zone}; add an offset such as +02:00")
    return local


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        advice = guess_at(str(name), available_timezones()) or 'Use a name such as "Europe/Vienna".'
        raise ValueError(f"'{name}' is not a time zone. {advice}") from None


Moment = Annotated[datetime, BeforeValidator(_needs_time_of_day), AfterValidator(_in_course_zone)]
ZoneName = Annotated[str, AfterValidator(lambda name: _zone(name).key)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
Part = Literal["team", "code", "method", "quiz"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"'{key}' is not a setting here. {did_you_mean(key, cls.model_fields)}")
        return values


class Ruling(Section):
    """An override. `accept` lifts a hold and grades the team like any other."""

    reason: str = Field(min_length=1)
    status: Literal["passed", "failed", "invalid", "late", "missing", "held"] | None = None
    points: Amount | None = None
    accept: bool = False

    @model_validator(mode="after")
    def _decides_something(self) -> Self:
        if self.status is None and self.points is None and not self.accept:
            raise ValueError("give a status, points, or accept = true")
        return self


class Rules(Section):
    """The settings of one challenge. The tables are keyed by a team's name or key, or a member's id."""

    deadline: Moment | None = None
    pass_points: Amount = 70
    quiz_points: Amount = 30
    margin: Amount | None = None
    max_team_size: Count | None = None
    require: tuple[Part, ...] = ()
    daily_quota: Count = 5
    score_from: Literal["predictions", "code"] = "predictions"
    python: str | None = None
    time_limit: float = Field(default=600, gt=0, allow_inf_nan=False)
    memory_limit: Count = 4096
    process_limit: Count = 64
    disk_limit: Count = 1024
    log_limit: Count = 256
    extensions: dict[str, Moment] = {}
    overrides: dict[str, Ruling] = {}
    comments: dict[str, str] = {}
    prizes: dict[str, str | list[str]] = {}
    """From the prize's name to its winners."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for team, until in self.extensions.items():
            if self.deadline and until < self.deadline:
                raise ValueError(f"the extension for '{team}' ends before the deadline")
        return self

    def open_until(self, now: datetime) -> datetime | None:
        """Return when the last deadline or extension ends, if that is still to come."""
        last = max(filter(None, [self.deadline, *self.extensions.values()]), default=None)
        return last if last and not is_late(now, last) else None


class Settings(Section):
    format: Literal[1] = 1
    title: str = "Machine Learning"
    time_zone: ZoneName | None = None
    challenges: dict[str, Rules] = {}


def is_late(arrived: datetime, deadline: datetime) -> bool:
    """Whether it arrived after the deadline, whose own second is still on time."""
    return arrived.replace(microsecond=0).timestamp() > deadline.timestamp()


def read_settings(path: Path) -> Settings:
    try:
        values = tomllib.loads(decode(path.read_bytes()))
        return Settings.model_validate(values, context=values)
    except tomllib.TOMLDecodeError as error:
        raise GraderError(
            f'{path} is not valid TOML: {error}. Put text, and names with spaces, in "straight quotes".'
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        reason = first["msg"].removeprefix("Value error, ")
        ending = "" if reason.endswith((".", "?")) else "."
        raise GraderError(f"{path}{', at ' + place if place else ''}: {reason}{ending}") from error
