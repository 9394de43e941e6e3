"""Checking a parsed event against its sentence. Where the words prove nothing, the parse stands."""

import re

from timeanchor.scheduling.logistics.events import Event, Key
from timeanchor.solvers.ns_mater_fast.mentions import contradicts, folded, kind_of, lengths, names

HANDLING_ROLES = ("package", "vehicle", "place")
TRIP_ROLES = ("vehicle", "place", "place")
HANDLING_VERBS = {
    "loading": r"(?<!-)load|reload|pick|collect|stow|board",
    "unloading": r"un-?load|off-?load|drop|remov|deliver|discharg|unpack",
}
# Weaker than a verb: a package can be "unloaded onto" a dock.
HANDLING_WAYS = {"loading": r"(?:in|on) ?to\b|aboard", "unloading": r"off\b|out of\b|from\b"}
LEAVING = r"from|leav\w+|left|depart\w*|out of|origin"
ARRIVING = r"to|towards?|for|reach\w*|arriv\w+|lands?|destination"
BEFORE_A_PLACE = r":? (?:(?:at|in|the|location|airport|depot) )*"


def event_fault(event: Event, sentence: str) -> str | None:
    """Why `event` cannot be what `sentence` says, in words for the model."""
    text = folded(sentence)
    if fault := key_fault(event.key, text):
        return fault
    stated = {minutes for _, minutes in lengths(text) or []}
    if stated and event.duration not in stated:
        return f"the sentence does not say {event.duration} minutes"
    return None


def key_fault(key: Key, text: str) -> str | None:
    """The same for an event without its length, against folded text."""
    action, *ids = key
    for name, role in zip(ids, roles_of(action), strict=True):
        if not names(text, name):
            return f"{name} is not mentioned"
        if kind_of(name) not in (role, None):
            return f"{name} is not a {role}"
    if action == "transport":
        return _trip_fault(ids[1], ids[2], text)
    has_verb = any(re.search(rf"\b(?:{verbs})", text) for verbs in HANDLING_VERBS.values())
    if contradicts(text, action, HANDLING_VERBS if has_verb else HANDLING_WAYS):
        return f"the package is not being {action.removesuffix('ing')}ed"
    return None


def roles_of(action: str) -> tuple[str, str, str]:
    return TRIP_ROLES if action == "transport" else HANDLING_ROLES


def _trip_fault(origin: str, destination: str, text: str) -> str | None:
    def support(start: str, end: str) -> int:
        return sum(
            re.search(rf"\b(?:{words}){BEFORE_A_PLACE}{re.escape(place)}\b", text) is not None
            for words, place in ((LEAVING, start), (ARRIVING, end))
        )

    if origin == destination and text.count(origin) == 1:
        return f"the trip does not both start and end at {origin}"
    if support(destination, origin) > support(origin, destination):
        return f"the trip does not start at {origin}"
    return None
