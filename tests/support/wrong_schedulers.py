"""A right logistics scheduler, and the wrong ones that a coder might write in its place.

Each wrong one is the right one with one piece of its text replaced, so it breaks one rule.
"""

PROGRAM = """
def is_named(event, condition):
    action, change, first, second, third, minutes = condition
    if action == "transport":
        return event[0] == "transport" and is_trip(event, first, second, third)
    return event[0] == action and is_handling(event, first, second, third)

def is_trip(event, vehicle, origin, destination):
    return [event[1], event[2], event[3]] == [vehicle, origin, destination]

def is_handling(event, package, vehicle, place):
    return [event[1], event[2], event[3]] == [package, vehicle, place]

def vehicle_of(event):
    return event[1] if event[0] == "transport" else event[2]

def joins(event, first):
    return event[0] != "transport" and event[0] == first[0] and event[2] == first[2]

def batches_of(events, parallel):
    batches = []
    for i, event in enumerate(events):
        if parallel and batches and joins(event, events[batches[-1][0]]):
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches

def schedule_events(initial_states_description, events_format, events_str, condition):
    parallel = PARALLEL
    events = events_format
    lengths = [event[4] for event in events]
    waits = [0 for event in events]
    changed, extra = [], 0
    if condition:
        extra = condition[5] if condition[1] == "delay" else -condition[5]
        named = [i for i, event in enumerate(events) if is_named(event, condition)]
        changed = [i for i in named if lengths[i] + extra >= 0][:1]
    for i in changed:
        lengths[i] += extra

    spans, free_at, ready_at, clock = {}, {}, {}, 0
    for batch in batches_of(events, parallel):
        action, vehicle = events[batch[0]][0], vehicle_of(events[batch[0]])
        place = events[batch[0]][3]
        packages = [events[i][1] for i in batch if action == "loading"]
        free = free_at.get(vehicle, 0)
        ready = max([0] + [ready_at.get(package, 0) for package in packages])
        start = max(free, ready) if parallel else clock
        for i in batch:
            spans[i] = (start + waits[i], start + waits[i] + lengths[i])
        ends = [spans[i][1] for i in batch]
        for i in batch:
            if action == "unloading":
                ready_at[events[i][1]] = spans[i][1]
        free_at[vehicle] = max(ends)
        clock = max(ends)
    return [(spans[i][0], events_str[i], spans[i][1]) for i in range(len(events))]
"""

TRIP = "[event[1], event[2], event[3]] == [vehicle, origin, destination]"
HANDLING = "[event[1], event[2], event[3]] == [package, vehicle, place]"
ACTION = "event[0] == action"
CALL = "is_handling(event, first, second, third)"
HAS_CONDITION = "if condition:"
EXTRA = 'condition[5] if condition[1] == "delay" else -condition[5]'
CHANGE = "lengths[i] += extra"
LENGTHS = "[event[4] for event in events]"
RESULT = "(spans[i][0], events_str[i], spans[i][1])"
SPAN = "(start + waits[i], start + waits[i] + lengths[i])"
START = "max(free, ready) if parallel"
FREE = "free_at.get(vehicle, 0)"
FREED = "free_at[vehicle] = max(ends)"
READY = "[ready_at.get(package, 0) for package in packages]"
UNLOADED = "ready_at[events[i][1]] = spans[i][1]"
CLOCK = "clock = max(ends)"
HANDLES = 'event[0] != "transport"'
SAME_ACTION = "event[0] == first[0]"
SAME_VEHICLE = "event[2] == first[2]"
BATCHES = "batches_of(events, parallel):\n        action"
BATCHING = "parallel and batches"
AWAITED = 'if action == "loading"]'

KINDS = {"truck": "t", "airplane": "a"}
HANDLINGS = ("loading", "unloading")
ACTIONS = (*HANDLINGS, "transport")
CHANGES = ("delay", "expedite")


def batched_by(key):
    """Replace the batches by all the loads or unloads that have the same `key`."""
    keys = f"[i if e[0] == 'transport' else {key} for i, e in enumerate(events)]"
    groups = "[j for j, other in enumerate(keys) if other == own]"
    every = f"[{groups} for keys in [{keys}] for n, own in enumerate(keys) if own not in keys[:n]]"
    return BATCHES, BATCHES.replace("batches_of(events, parallel)", every)


UNDER_BOTH_RULES = {
    "follows the other rules": ("parallel = ", "parallel = not "),
    "wraps at midnight": (RESULT, "(spans[i][0] % 1440, events_str[i], spans[i][1] % 1440)"),
    "counts from minute 1": (RESULT, "(spans[i][0] + 1, events_str[i], spans[i][1] + 1)"),
    "ends on the last busy minute": (RESULT, "(spans[i][0], events_str[i], spans[i][1] - 1)"),
    "gives a repeated trip its first length": (
        LENGTHS,
        "[[e[4] for e in events if e[:4] == event[:4]][0] for event in events]",
    ),
    "gives a repeated trip its last times": (
        RESULT,
        "[(spans[j][0], events_str[i], spans[j][1]) for j in range(len(events))"
        " if events[j][:4] == events[i][:4]][-1]",
    ),
    # What a condition does.
    **{
        f"ignores every {change}": (HAS_CONDITION, f"if condition and condition[1] != {change!r}:")
        for change in CHANGES
    },
    **{
        f"ignores a condition on {action}": (
            HAS_CONDITION,
            f"if condition and condition[0] != {action!r}:",
        )
        for action in ACTIONS
    },
    **{
        f"ignores a condition on the trip of any {kind}": (
            TRIP,
            f"vehicle[0] != {letter!r} and {TRIP}",
        )
        for kind, letter in KINDS.items()
    },
    "takes a speed-up for a delay": (EXTRA, "condition[5]"),
    "swaps delays and speed-ups": (EXTRA, f"-({EXTRA})"),
    "takes the minutes for the new length": (CHANGE, "lengths[i] = condition[5]"),
    "moves the start of a delayed event": (CHANGE, "(waits if extra > 0 else lengths)[i] += extra"),
    "moves the start of a quicker event": (CHANGE, "(waits if extra < 0 else lengths)[i] += extra"),
    "moves no later event": (
        "ends = [spans[i][1] for i in batch]",
        "ends = [start + events[i][4] for i in batch]",
    ),
    "brings nothing forward after a speed-up": (
        "ends = [spans[i][1] for i in batch]",
        "ends = [max(spans[i][1], start + events[i][4]) for i in batch]",
    ),
    # Which event a condition names.
    "changes every occurrence": (">= 0][:1]", ">= 0]"),
    "changes the last occurrence": (">= 0][:1]", ">= 0][-1:]"),
    "ignores the action": (ACTION, HANDLES),
    "finds loading in unloading": (ACTION, "action in event[0]"),
    "takes an unload's condition for any handling": (ACTION, "event[0] in action"),
    "matches by package and vehicle": (f"{ACTION} and {CALL}", "event[1:3] == (first, second)"),
    "ignores the package": (HANDLING, "[event[2], event[3]] == [vehicle, place]"),
    "ignores the handling vehicle": (HANDLING, "[event[1], event[3]] == [package, place]"),
    "ignores the place": (HANDLING, "[event[1], event[2]] == [package, vehicle]"),
    "matches by action and package": (HANDLING, "event[1] == package"),
    "ignores the travelling vehicle": (TRIP, "[event[2], event[3]] == [origin, destination]"),
    "ignores the origin": (TRIP, "[event[1], event[3]] == [vehicle, destination]"),
    "ignores the destination": (TRIP, "[event[1], event[2]] == [vehicle, origin]"),
    "ignores the direction": (TRIP, "sorted(event[1:4]) == sorted([vehicle, origin, destination])"),
    "matches by action and vehicle": (TRIP, "event[1] == vehicle"),
    "finds p1 in p10": (
        HANDLING,
        "package in event[1] and [event[2], event[3]] == [vehicle, place]",
    ),
}

UNDER_SERIAL_RULES = {
    **{
        f"overlaps {action} at one stop": (BATCHING, f"event[0] == {action!r} and batches")
        for action in HANDLINGS
    },
    "leaves a minute between events": (CLOCK, "clock = max(ends) + 1"),
    "gives each vehicle its own clock": ("else clock", "else free"),
    "lets vehicles overlap, but for transfers": ("else clock", "else max(free, ready)"),
    "passes a change only to the same vehicle": (
        "else clock",
        "else sum([lengths[j] if vehicle_of(events[j]) == vehicle else events[j][4]"
        " for j in range(batch[0])])",
    ),
}

UNDER_PARALLEL_RULES = {
    # What makes a batch.
    **{
        f"does {action} one at a time on any {kind}": (
            HANDLES,
            f"{HANDLES} and [event[0], event[2][0]] != [{action!r}, {letter!r}]",
        )
        for action in HANDLINGS
        for kind, letter in KINDS.items()
    },
    "batches at most two packages": (BATCHING, f"{BATCHING} and len(batches[-1]) < 2"),
    "loads while it unloads": (SAME_ACTION, 'first[0] != "transport"'),
    "batches different vehicles at one place": (SAME_VEHICLE, "event[3] == first[3]"),
    "batches any consecutive loads": (SAME_VEHICLE, "True"),
    "batches every visit to a place": batched_by("(e[0], e[2], e[3])"),
    "batches all of a stop's loads, however far apart": batched_by(
        "(e[0], e[2], len([t for t in events[:i] if t[:2] == ('transport', e[2])]))"
    ),
    "ends a batch's events together": (SPAN, "(start, start + max([lengths[j] for j in batch]))"),
    "changes the whole batch": (
        "for i in changed:",
        "for i in [j for b in batches_of(events, True) for j in b if changed and changed[0] in b]:",
    ),
    # When a vehicle is free.
    **{
        f"leaves when the {which} {action} ends": (
            FREED,
            f"free_at[vehicle] = {end} if action == {action!r} else max(ends)",
        )
        for action in HANDLINGS
        for which, end in {"first": "ends[0]", "last": "ends[-1]", "shortest": "min(ends)"}.items()
    },
    "adds a batch's lengths up": (
        FREED,
        "free_at[vehicle] = start + sum([lengths[i] for i in batch])",
    ),
    "adds a delay to its batch's longest event": (
        FREED,
        "free_at[vehicle] = max(ends + [start + max([events[i][4] for i in batch]) + extra"
        " for j in changed if j in batch])",
    ),
    "takes a speed-up off the whole batch": (
        FREED,
        "free_at[vehicle] = min([max(ends)] + [start + max([events[i][4] for i in batch]) + extra"
        " for j in changed if j in batch and extra < 0])",
    ),
    "leaves a minute between a vehicle's events": (FREED, "free_at[vehicle] = max(ends) + 1"),
    "leaves before unloading ends": (
        FREED,
        'free_at[vehicle] = start if action == "unloading" else max(ends)',
    ),
    "leaves before loading ends": (
        FREED,
        'free_at[vehicle] = start if action == "loading" else max(ends)',
    ),
    "takes no time over an empty trip": (
        FREED,
        "free_at[vehicle] = start if action == 'transport' and sum([{'loading': 1, 'unloading': -1}"
        ".get(e[0], 0) for e in events[:batch[0]] if e[2] == vehicle]) == 0 else max(ends)",
    ),
    "does not wait for a late vehicle": (START, "(ready or free) if parallel"),
    # What else an event waits for.
    "starts in list order": (
        START,
        "max([free, ready] + [s[0] for s in spans.values()]) if parallel",
    ),
    **{
        f"moves one {kind} at a time": (
            FREE,
            f"max([0] + [t for v, t in free_at.items() if v == vehicle"
            f" or v[0] == vehicle[0] == {letter!r}])",
        )
        for kind, letter in KINDS.items()
    },
    "serves one vehicle at a place at a time": (
        FREE,
        f"max([{FREE}] + [spans[j][1] for j in spans if action != 'transport'"
        " and events[j][0] != 'transport' and events[j][3] == place])",
    ),
    "sets out only once its cargo is there": (
        AWAITED,
        f"{AWAITED} + [e[1] for e in events[batch[0] + 1:batch[0] + 2]"
        " if action == 'transport' and e[0] == 'loading' and e[2] == vehicle]",
    ),
    "delays every event that is listed later": (
        START,
        "max([free, ready] + [extra for i in changed if i < batch[0]]) if parallel",
    ),
    # When a package is there.
    **{
        f"lets any {kind} load a package that has not come": (
            AWAITED,
            f'if action == "loading" and vehicle[0] != {letter!r}]',
        )
        for kind, letter in KINDS.items()
    },
    "starts each load when its own package is there": (
        SPAN,
        "[(s, s + lengths[i]) for s in [max(free, ready_at.get(events[i][1], 0))]][0]",
    ),
    "waits only for the first package listed": (READY, f"{READY}[:1]"),
    "waits only for the last package listed": (READY, f"{READY}[-1:]"),
    "waits only for the earliest transfer": (READY, f"sorted([t for t in {READY} if t])[:1]"),
    "waits for all that was unloaded at the place": (
        READY,
        "[spans[j][1] for j in spans if packages and events[j][0] == 'unloading'"
        " and events[j][3] == place]",
    ),
    "has a package there when its unload starts": (UNLOADED, "ready_at[events[i][1]] = start"),
    "has a package there when its whole batch ends": (
        UNLOADED,
        "ready_at[events[i][1]] = max(ends)",
    ),
    "remembers only a package's first unload": (
        UNLOADED,
        "ready_at.setdefault(events[i][1], spans[i][1])",
    ),
    "keeps a changed unload from the next vehicle": (
        UNLOADED,
        "ready_at[events[i][1]] = start + events[i][4]",
    ),
}


def right_program(parallel):
    return PROGRAM.replace("PARALLEL", str(parallel))


def wrong_programs(parallel):
    """The source of each, by what it does wrong."""
    right, programs = right_program(parallel), {}
    own = UNDER_PARALLEL_RULES if parallel else UNDER_SERIAL_RULES
    for fault, (old, new) in (UNDER_BOTH_RULES | own).items():
        assert right.count(old) == 1, fault
        programs[fault] = right.replace(old, new)
    return programs
