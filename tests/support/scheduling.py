"""A scripted back end for NSMATeR. It reads only its prompts, so answers come from the program."""

import ast
import re

from timeanchor.scheduling.logistics.parse import parse_event, parse_question

PROGRAM = """
def schedule_events(initial_states_description, events_format, events_str, condition):
    minutes = [event[4] for event in events_format]
    if condition:
        for i, event in enumerate(events_format):
            if list(event[:4]) == [condition[0], condition[2], condition[3], condition[4]]:
                minutes[i] += SIGN
                break
    timeline = []
    now = 0
    for sentence, length in zip(events_str, minutes):
        timeline.append((now, sentence, now + length))
        now += length
    return timeline
"""
RIGHT = PROGRAM.replace("SIGN", 'condition[5] if condition[1] == "delay" else -condition[5]')
# It treats a speed-up as a delay.
WRONG = PROGRAM.replace("SIGN", "condition[5]")
BROKEN = PROGRAM.replace("now = 0", "now = 1 // 0")


def fenced(code):
    return f"<think>```python\ndef schedule_events(): pass\n```</think>\n```python\n{code}```"


def stage(request):
    if request.tool:
        return request.tool
    openings = {"You are an expert": "generate", "You are a debugger": "debug"}
    return next((v for k, v in openings.items() if request.text.startswith(k)), "answer")


def timeline_in(text):
    return [ast.literal_eval(line) for line in text.splitlines() if re.match(r"\(\d+, ", line)]


def convert(text):
    question = parse_question(text.rpartition("Question: ")[2].split("\n")[0])
    timeline = timeline_in(text)
    start = next(s for s, line, _ in timeline if parse_event(line).key == question.anchor.event)
    minute = start + question.time.since(question.anchor.time, question.offset)
    return {"working": "", "converted_question": f"Where is {question.package} at {minute}?"}


def locate(text):
    package, minute = re.search(r"Where is (\w+) at (\d+)", text).groups()
    own = [(s, parse_event(line), e) for s, line, e in timeline_in(text)]
    own = [entry for entry in own if entry[1].package == package]
    begun = [entry for entry in own if entry[0] <= int(minute)]
    _, event, end = begun[-1] if begun else own[0]
    on_ground = not begun or (event.action == "unloading" and end <= int(minute))
    return f"<think>Look.</think><answer>{event.location if on_ground else event.vehicle}</answer>"


def as_parsed(event):
    return dict(zip(["action", "subject", "object", "location", "minutes"], event, strict=True))


def competent(first=RIGHT, debugged=RIGHT, **replies):
    """A back end that parses, converts and looks up correctly, unless `replies` says otherwise."""

    def respond(request):
        name, text = stage(request), request.messages[0]
        if name in replies:
            return replies[name](request) if callable(replies[name]) else replies[name]
        if name in ("generate", "debug"):
            return fenced(first if name == "generate" else debugged)
        if name == "submit_events":
            sentences = text.partition("Sentences:\n")[2].partition("\n\n")[0].splitlines()
            return {"events": [as_parsed(parse_event(sentence)) for sentence in sentences]}
        if name == "submit_question":
            question = text.rpartition("Question: ")[2].split("\n")[0]
            condition = parse_question(question).condition
            return {"new_question": question, "condition": condition and condition._asdict()}
        return convert(text) if name == "submit_converted_question" else locate(text)

    return respond
