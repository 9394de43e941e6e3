"""What a text mentions, in whatever order: ids, lengths of time and telling words.

Nothing here knows a sentence's shape, or can build an event. It only gives grounds to doubt one.
"""

import re
from collections.abc import Mapping

from timeanchor.scheduling.logistics.clock import TIME

ID = re.compile(r"\b(?:(?P<package>p\d+)|(?P<vehicle>[ta]\d+)|(?P<place>l\d+_\d+))\b")
MINUTE = r"[ -]?(?:minutes?|mins?|m)\b"
LENGTH = re.compile(
    r"(?<![\w.:])(?:"
    r"(?P<hours>\d{1,4}(?:\.\d+)?)[ -]?(?:hours?|hrs?|h)(?![a-z])"
    rf"(?:,? ?(?:and )?(?P<more>\d{{1,2}})(?:{MINUTE}|\b))?"
    rf"|(?P<minutes>\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}})(?:{MINUTE}|\b(?![.:]\d)))"
)
# Lengths that we do not add up, such as "half an hour", "forty minutes" and "90 seconds".
OTHER_LENGTH = re.compile(
    r"\b(?:half|quarter|\d+ (?:seconds?|days?)|(?:an?|one|two|three|four|five|six|seven|eight|nine"
    r"|ten|eleven|twelve|\w+teen|\w+ty|hundred)[ -](?:hour|minute|day)s?)\b"
)
# Numbers that tell a time or a day, in any style.
MOMENT = re.compile(rf"{TIME.pattern}|\b\d+(?::\d\d)? ?[ap]\.?m\b|\b\d+:\d\d\b|\bday \d+", re.I)


def folded(text: str) -> str:
    return " ".join(text.lower().split())


def kind_of(name: str) -> str | None:
    """Package, vehicle or place. None for a name that is not in the benchmark's style."""
    found = ID.fullmatch(name)
    return found.lastgroup if found else None


def names(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def lengths(text: str) -> list[tuple[int, int]] | None:
    """Each length of time, as its position and its minutes. None if some may have been missed."""
    if OTHER_LENGTH.search(text):
        return None
    timeless = MOMENT.sub(lambda moment: "#" * len(moment[0]), text)
    return [(found.start(), _minutes(found)) for found in LENGTH.finditer(timeless)]


def contradicts(text: str, claim: str, cues: Mapping[str, str]) -> bool:
    """Whether `text` has words for another of the readings in `cues`, and none for `claim`."""
    heard = {reading for reading, words in cues.items() if re.search(rf"\b(?:{words})", text)}
    return bool(heard) and claim not in heard


def _minutes(length: re.Match[str]) -> int:
    if length["minutes"]:
        return int(length["minutes"].replace(",", ""))
    return round(60 * float(length["hours"])) + int(length["more"] or 0)
