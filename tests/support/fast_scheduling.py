"""A scripted back end for `nsmater_fast`, with a correct program for each rule set."""

import json
import re

from support.scheduling import competent, fenced
from timeanchor.scheduling.logistics.parse import parse_event, parse_question

EVENTS, QUESTION = "submit_event_lines", "submit_question_parts"
VERBS = {"loading": "load", "unloading": "unload", "transport": "move"}
DURATIONS = """
def schedule_events(initial_states_description, events_format, events_str, condition):
    minutes = [event[4] for event in events_format]
    if condition:
        extra = condition[5] if condition[1] == "delay" else -condition[5]
        named = [condition[0], condition[2], condition[3], condition[4]]
        for i, event in enumerate(events_format):
            if list(event[:4]) == named and minutes[i] + extra >= 0:
                minutes[i] += extra
                break
    timeline = []
"""
SERIAL = f"""{DURATIONS}
    now = 0
    for sentence, length in zip(events_str, minutes):
        timeline.append((now, sentence, now + length))
        now += length
    return timeline
"""
PARALLEL = f"""{DURATIONS}
    batches = []
    for i, event in enumerate(events_format):
        vehicle = event[1] if event[0] == "transport" else event[2]
        if event[0] != "transport" and batches and batches[-1][:2] == (event[0], vehicle):
            batches[-1][2].append(i)
        else:
            batches.append((event[0], vehicle, [i]))
    free = dict()
    for _, vehicle, members in batches:
        start = max([free.get(vehicle, 0)] + [free.get(events_format[i][1], 0) for i in members])
        for i in members:
            timeline.append((start, events_str[i], start + minutes[i]))
            free[events_format[i][1]] = start + minutes[i]
        free[vehicle] = start + max([minutes[i] for i in members])
    return timeline
"""


def line(event):
    return " ".join([VERBS[event[0]], *map(str, event[1:])])


def parts(question):
    change, offset = question.condition, question.offset
    shift = f"{abs(offset) // 60} hours {'before' if offset < 0 else 'after'}"
    return {
        "start_event": line(question.anchor.event),
        "start_time": str(question.anchor.time),
        "changed_event": change and line(change.key),
        "change": change and f"{change.change.rstrip('e')}ed by {change.minutes} minutes",
        "package": question.package,
        "when": f"{shift if offset else 'at'} {question.time}",
    }


def sentences_in(request):
    listed = request.messages[0].rpartition("sentences, in order:\n")[2]
    return [line.partition(". ")[2] for line in listed.partition("\n\n")[0].splitlines()]


def right_lines(request):
    return [line(parse_event(sentence)) for sentence in sentences_in(request)]


def right_parts(request):
    return parts(parse_question(request.messages[0].rpartition("Question: ")[2].split("\n")[0]))


def agent_of(request):
    opening = request.messages[0].split()[0]
    return request.tool or {"Shorten": EVENTS, "Copy": QUESTION}.get(opening)


def right_program(request):
    return fenced(
        PARALLEL if re.search("simultaneously|at the same time", request.text) else SERIAL
    )


def capable(lines=right_lines, question=right_parts, **replies):
    """A back end that does every step of both solvers correctly, unless told otherwise."""
    faithful = competent(**{"generate": right_program} | replies)

    def respond(request):
        if agent_of(request) == EVENTS:
            reply = lines(request)
            reply = {"events": reply} if isinstance(reply, list) else reply
        elif agent_of(request) == QUESTION:
            reply = question(request)
        else:
            return faithful(request)
        return json.dumps(reply) if isinstance(reply, dict) and not request.tool else reply

    return respond
