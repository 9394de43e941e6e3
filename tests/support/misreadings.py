"""The ways to get one part of a parse wrong, for trying `nsmater_fast`'s checks."""

from timeanchor.scheduling.logistics.question import Anchor

OPPOSITE = {"loading": "unloading", "unloading": "loading"}
OPPOSITE |= {"delay": "expedite", "expedite": "delay"}


def other_id(name):
    return f"{name[:-1]}{(int(name[-1]) + 1) % 10}"


def wrong_keys(key):
    action, *ids = key
    for index, name in enumerate(ids):
        yield "id", (action, *ids[:index], other_id(name), *ids[index + 1 :])
    if action == "transport":
        yield "direction", (action, ids[0], ids[2], ids[1])
    else:
        yield "action", (OPPOSITE[action], *ids)


def wrong_events(event):
    yield "minutes", event._replace(duration=event.duration + 1)
    for name, key in wrong_keys(event.key):
        yield name, type(event)(*key, event.duration)


def wrong_questions(question):
    for name, wrong in _changed(question):
        if wrong != question:
            yield name, wrong


def _changed(question):
    (start, began), time, change = question.anchor, question.time, question.condition
    but = question._replace
    for name, key in wrong_keys(start):
        yield f"start {name}", but(anchor=Anchor(key, began))
    yield "AM and PM", but(anchor=Anchor(start, _later(began, 720)))
    yield "AM and PM", but(time=_later(time, 720))
    yield "time", but(time=_later(time, 1))
    yield "times swapped", but(anchor=Anchor(start, time), time=began)
    yield "package", but(package=other_id(question.package))
    if start[0] != "transport":
        yield "package", but(package=start[1])
    for offset in (0, -question.offset, question.offset + 60):
        yield "offset", but(offset=offset)
    if change:
        yield "change left out", but(condition=None)
        yield "change reversed", but(condition=change._replace(change=OPPOSITE[change.change]))
        yield "change minutes", but(condition=change._replace(minutes=change.minutes + 1))
        for name, key in wrong_keys(change.key):
            yield f"change {name}", but(condition=_of(change, key))
        yield "events swapped", but(anchor=Anchor(change.key, began), condition=_of(change, start))


def _later(clock, minutes):
    return clock._replace(minute=(clock.minute + minutes) % 1440)


def _of(change, key):
    return type(change)(key[0], change.change, *key[1:], change.minutes)
