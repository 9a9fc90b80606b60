"""Functions on RFC 3339 timestamps."""

import re
from datetime import datetime, timedelta
from fractions import Fraction

from expander.hcl.functions.registry import BadArgument, function
from expander.hcl.values import NUMBER, STRING, Unknown, Value

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:[0-5]\d)", re.ASCII)
_SECONDS = {"ns": "1e-9", "us": "1e-6", "\u00b5s": "1e-6", "\u03bcs": "1e-6", "ms": "1e-3", "s": 1, "m": 60, "h": 3600}
_DURATION_PART = rf"([0-9]{{1,30}}(?:\.[0-9]{{0,30}})?|\.[0-9]{{1,30}})({'|'.join(_SECONDS)})"
# Spelt out, since strftime follows the locale.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def _moment(text: str) -> datetime:
    try:
        if _TIMESTAMP.fullmatch(text):
            return datetime.fromisoformat(text)
    except ValueError:
        pass
    raise BadArgument("the timestamp is not in RFC 3339 form")


@function("timecmp", STRING, STRING, returns=NUMBER)
def _timecmp(first: str, second: str) -> int:
    return (_moment(first) > _moment(second)) - (_moment(first) < _moment(second))


@function("timeadd", STRING, STRING, returns=STRING)
def _timeadd(timestamp: str, duration: str) -> Value:
    moment = _moment(timestamp)
    seconds = sum(
        Fraction(amount) * Fraction(str(_SECONDS[unit])) for amount, unit in re.findall(_DURATION_PART, duration)
    )
    if not re.fullmatch(rf"[-+]?(?:0|(?:{_DURATION_PART})+)", duration) or seconds * 10**9 >= 2**63:
        raise BadArgument("the duration is not of a form such as 1h30m")
    try:
        moment += timedelta(microseconds=(-seconds if duration[0] == "-" else seconds) * 10**6 // 1)
    except OverflowError:
        return Unknown("years outside 1 to 9999 are not modelled", type=STRING)
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


@function("formatdate", STRING, STRING, returns=STRING)
def _formatdate(layout: str, timestamp: str) -> str:
    moment = _moment(timestamp)
    month, day, offset = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()], moment.isoformat()[-6:]
    is_utc, compact = offset == "+00:00", offset.replace(":", "")
    fields = {
        "YYYY": f"{moment.year:04}",
        "YY": f"{moment.year % 100:02}",
        "MMMM": month,
        "MMM": month[:3],
        "EEEE": day,
        "EEE": day[:3],
        "AA": "AM" if moment.hour < 12 else "PM",
        "ZZZZZ": offset,
        "ZZZZ": compact,
        "ZZZ": "UTC" if is_utc else compact,
        "Z": "Z" if is_utc else offset,
    }
    fields["aa"] = fields["AA"].lower()
    counts = (moment.month, moment.day, moment.hour, moment.hour % 12 or 12, moment.minute, moment.second)
    for letter, count in zip("MDhHms", counts, strict=True):
        fields |= {letter: str(count), letter * 2: f"{count:02}"}

    def field(match: re.Match[str]) -> str:
        if len(match[0]) > 1 and match[0][0] == "'":
            return match[0][1:-1].replace("''", "'") or "'"
        if match[0] not in fields:
            raise BadArgument(f"`{match[0]}` is not a date field")
        return fields[match[0]]

    return re.sub(r"''|'(?:[^']|'')*+'|'|([a-zA-Z])\1*", field, layout)
