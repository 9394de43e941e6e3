"""What the parsers hand in, and its meaning. A line costs under half the tokens of an object."""

import re

from pydantic import field_validator

from timeanchor.errors import InputError
from timeanchor.runtime.forms import Form
from timeanchor.scheduling.logistics.clock import Clock, clocks_in
from timeanchor.scheduling.logistics.events import Action, Change, Condition, Event, Key
from timeanchor.scheduling.logistics.question import Anchor, Question
from timeanchor.solvers.ns_mater_fast.event_check import roles_of
from timeanchor.solvers.ns_mater_fast.mentions import ID, folded, kind_of, lengths

ACTIONS: dict[str, Action] = {
    **dict.fromkeys(["load", "loading", "loaded"], "loading"),
    **dict.fromkeys(["unload", "unloading", "unloaded"], "unloading"),
    **dict.fromkeys(["move", "transport", "drive", "driving", "fly", "flying"], "transport"),
}
CHANGES: dict[str, Change] = {
    **dict.fromkeys(["delay", "delayed"], "delay"),
    **dict.fromkeys(["expedite", "expedited", "sped"], "expedite"),
}
NOTHING = ("", "null", "none")
KIND_BEFORE_ID = re.compile(rf"\b(?:package|truck|airplane|location) (?={ID.pattern})")


class EventLines(Form):
    """Hand in one line for each sentence, in order."""

    tool_name = "submit_event_lines"
    events: list[str]

    @field_validator("events", mode="before")
    @classmethod
    def _as_lines(cls, value: object) -> object:
        """Small models also send one block of text, or each line's words as a list or an object."""
        if not isinstance(value, list):
            return value.strip().splitlines() if isinstance(value, str) else value
        return list(map(_as_line, value))


class QuestionParts(Form):
    """Hand in the parts of the question."""

    tool_name = "submit_question_parts"
    start_event: str
    start_time: str
    changed_event: str | None
    change: str | None
    package: str
    when: str

    def question(self) -> Question:
        """Raises ValueError, with a reason for the model, if a part is not in its form."""
        start, time = _clock("start_time", self.start_time), _clock("when", self.when)
        if (start.day is None) != (time.day is None):
            raise ValueError("start_time and when must both name their day, or neither")
        anchor = Anchor(_named_event("start_event", self.start_event), start)
        package = folded(self.package).removeprefix("package ")
        if kind_of(package) not in ("package", None):
            raise ValueError(f"{package} is not a package")
        return Question(package, time, _offset(self.when), anchor, self._condition())

    def _condition(self) -> Condition | None:
        event, change = folded(self.changed_event or ""), folded(self.change or "")
        if event in NOTHING:
            # Small models fill in `change` regardless. A real one that is left out fails the check.
            return None
        key = _named_event("changed_event", event)
        kind, found = CHANGES.get(change.partition(" ")[0]), lengths(change) or []
        if kind is None or len(found) != 1:
            raise ValueError('change must be "delayed by" or "expedited by", and the minutes')
        return Condition(key[0], kind, *key[1:], found[0][1])


def read_event(line: str) -> Event | None:
    """The event in a line such as "load p7 t5 l4_2 35". None for any other shape."""
    *words, minutes = _words(line) or [""]
    key = _key(words)
    return Event(*key, int(minutes)) if key and re.fullmatch(r"[0-9]{1,9}", minutes) else None


def _as_line(entry: object) -> object:
    parts = list(entry.values()) if isinstance(entry, dict) else entry
    if not isinstance(parts, list):
        return entry
    return next(filter(read_event, map(str, parts)), " ".join(map(str, parts)))


def _words(line: str) -> list[str]:
    bare = re.sub(r"^(?:\d+[.):]|[-*]) | min(?:ute)?s?\.?$|\.$", "", folded(line))
    return KIND_BEFORE_ID.sub("", bare).replace(",", " ").split()


def _named_event(field: str, text: str) -> Key:
    if key := _key(_words(text)):
        return key
    raise ValueError(f"{field} must be load, unload or move, and then three ids")


def _key(words: list[str]) -> Key | None:
    if len(words) != 4 or words[0] not in ACTIONS:
        return None
    action, ids = ACTIONS[words[0]], words[1:]
    roles = roles_of(action)
    # An id shows its kind, so only the order of a trip's two places says anything.
    if sorted(str(kind_of(name)) for name in ids) == sorted(roles):
        ids.sort(key=lambda name: roles.index(kind_of(name)))
    return action, ids[0], ids[1], ids[2]


def _clock(field: str, text: str) -> Clock:
    try:
        (clock,) = clocks_in(text)
    except (InputError, ValueError):
        raise ValueError(f"{field} must be one time, with minutes and AM or PM") from None
    return clock


def _offset(when: str) -> int:
    found = lengths(words := folded(when))
    direction = re.search(r"\b(?:before|after)\b", words)
    if found == [] and direction is None:
        return 0
    if not found or len(found) > 1 or direction is None:
        raise ValueError('when must be "at" a time, or a number of hours "before" or "after" one')
    return found[0][1] * (-1 if direction[0] == "before" else 1)
