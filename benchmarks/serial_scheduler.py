"""A scheduler for the serial rules, to supply where the model under test cannot write one."""


def schedule_events(
    initial_states_description: list[str],
    events_format: list[tuple[str, str, str, str, int]],
    events_str: list[str],
    condition: list[str | int] | None,
) -> list[tuple[int, str, int]]:
    timeline, now = [], 0
    for event, sentence in zip(events_format, events_str, strict=True):
        minutes = event[4]
        if condition and list(event[:4]) == [condition[0], *condition[2:5]]:
            minutes += int(condition[5]) * (1 if condition[1] == "delay" else -1)
            # Only the first such event changes.
            condition = None
        timeline.append((now, sentence, now + minutes))
        now += minutes
    return timeline
