"""A right program for the meeting rules, and wrong ones: each has one piece of it replaced.

It is written as a coder would, and shares nothing with the reference solver.
"""

RIGHT = """
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]

def minute(text):
    return int(text[:2]) * 60 + int(text[3:])

def bookings_of(rows):
    periods = sorted([(minute(row["start"]), minute(row["end"])) for row in rows])
    if not rows or rows[0]["status"] == "booked":
        return periods
    gaps, last = [], 540
    for start, end in periods + [(1020, 1020)]:
        gaps.append((last, start))
        last = end
    return gaps

def busy_of(rows, day, wish):
    busy = bookings_of(rows)
    if wish == "clears_short":
        busy = [(a, b) for a, b in busy if b - a > 30]
    if wish == "clears_morning":
        busy = [(max(a, 585), b) for a, b in busy]
    if wish == "lunch" and day == "Wednesday":
        busy.append((750, 780))
    busy += [(0, 540), (1080 if wish == "stays_late" else 1020, 2000)]
    if wish == "hour_ahead":
        busy = [(a - 60, b - 60) for a, b in busy]
    return sorted([(a, b) for a, b in busy if a < b])

def latest_end(busy, day, wish, start):
    first = start - 10 if wish == "free_before" else start
    spare = 10 if wish == "misses_any" else 0
    for a, b in [(max(a, first), b) for a, b in busy if b > first]:
        if b - a > spare:
            end = a + spare
            break
        spare -= b - a
    if wish == "free_after":
        end -= 10
    if wish == "misses_end":
        end += 10
    if wish == "ends_by_4":
        end = min(end, 960)
    if wish == "prefers_short" and day in ["Monday", "Thursday"]:
        end = min(end, start + 60)
    return end

def schedule_events(calendars, wishes):
    wish_of = {row["person"]: row["wish"] for row in wishes}
    people = sorted(set([row["person"] for row in calendars]))
    found = []
    for day in DAYS:
        today = [row for row in calendars if row["day"] == day]
        if not today:
            continue
        busy = {}
        for p in people:
            busy[p] = busy_of([row for row in today if row["person"] == p], day, wish_of.get(p))
        is_picky = "prefers_long" in wish_of.values() and day in ["Tuesday", "Friday"]
        for start in range(540, 1020, 30):
            length = min([latest_end(busy[p], day, wish_of.get(p), start) for p in people]) - start
            if length > 0 and not (is_picky and length < 30):
                found.append((day, f"{start // 60:02d}:{start % 60:02d}", length))
    best = max([0] + [length for _, _, length in found])
    return [meeting for meeting in found if meeting[2] == best]
"""

WISHES = (
    "free_before free_after clears_short clears_morning ends_by_4 stays_late misses_any "
    "misses_end hour_ahead lunch prefers_long prefers_short"
)
ALL_WISHES = "for row in wishes}"
STARTS = "range(540, 1020, 30)"
BOOKINGS = "busy = bookings_of(rows)"
SHORT_DAYS, LONG_DAYS = '["Monday", "Thursday"]', '["Tuesday", "Friday"]'
SHIFT = "[(a - 60, b - 60) for a, b in busy]"
MORNING = "[(max(a, 585), b) for a, b in busy]"
RESULT = "[meeting for meeting in found if meeting[2] == best]"
FAULTS = {
    **{
        f"ignores {wish}": (ALL_WISHES, f"for row in wishes if row['wish'] != {wish!r}}}")
        for wish in WISHES.split()
    },
    "heeds only the first wish": (ALL_WISHES, "for row in wishes[:1]}"),
    "takes free periods for booked ones": ('rows[0]["status"] == "booked"', "True"),
    "starts only on the hour": (STARTS, "range(540, 1020, 60)"),
    "starts on any quarter": (STARTS, "range(540, 1020, 15)"),
    "never starts at 16:30": (STARTS, "range(540, 990, 30)"),
    "never starts at 9:00": (STARTS, "range(570, 1020, 30)"),
    "counts in half hours": ("if length > 0", "length -= length % 30\n            if length > 0"),
    "lists meetings of no length": ("length > 0", "length >= 0"),
    "lists one meeting": (RESULT, f"{RESULT}[:1]"),
    "lists one meeting a day": (RESULT, f"list({{m[0]: m for m in {RESULT}}}.values())"),
    "takes an unlisted day for a free one": ("if not today", "if False"),
    "parts free periods that touch": (
        "(last, start))",
        "(last, start + (540 < last == start < 1020)))",
    ),
    "stops at a booking of no length": (
        "return periods",
        "return [(a, max(b, a + 1)) for a, b in periods]",
    ),
    "keeps a booking of exactly 30 minutes": ("b - a > 30", "b - a >= 30"),
    "clears a booking of 35 minutes": ("b - a > 30", "b - a > 35"),
    "clears no gap between free periods": (
        'wish == "clears_short"',
        'wish == "clears_short" and rows[0]["status"] == "booked"',
    ),
    "joins bookings that touch": (
        BOOKINGS,
        "busy = [(a, dict(bookings_of(rows)).get(b, b)) for a, b in bookings_of(rows)]",
    ),
    "clears everyone's short bookings": (
        "day, wish_of.get(p))",
        "day, 'clears_short' if 'clears_short' in wish_of.values() else wish_of.get(p))",
    ),
    "clears all of a morning booking": (MORNING, "[(a, b) for a, b in busy if a >= 585]"),
    "clears only bookings within the morning": (MORNING, "[(a, b) for a, b in busy if b > 585]"),
    "clears the morning until 10:00": (MORNING, MORNING.replace("585", "600")),
    "has lunch every day": (' and day == "Wednesday"', ""),
    "has lunch for an hour": ("(750, 780)", "(750, 810)"),
    "keeps everyone late": (
        "day, wish_of.get(p))",
        "day, wish_of.get(p, 'stays_late' if 'stays_late' in wish_of.values() else None))",
    ),
    "shifts the wrong way": (SHIFT, SHIFT.replace("-", "+")),
    "shifts bookings but not working hours": (SHIFT, f"{SHIFT}[:-2] + busy[-2:]"),
    "shifts working hours but not bookings": (SHIFT, f"busy[:-2] + {SHIFT}[-2:]"),
    "lets the time before fall before 9:00": ("start - 10 if", "max(start - 10, 540) if"),
    "lets the time after fall after 17:00": ("end -= 10", "end -= 10 * (end < 1020)"),
    "ends strictly before 4pm": ("min(end, 960)", "min(end, 955)"),
    "misses 10 minutes at each clash": ("spare -= b - a", "pass"),
    "misses minutes only at the edges": ("b - a > spare", "b - a > spare or a > start"),
    "takes any minutes for the last ones": (
        'wish_of = {row["person"]: row["wish"]',
        'wish_of = {row["person"]: row["wish"].replace("_any", "_end")',
    ),
    "takes the last minutes for any": (
        'wish_of = {row["person"]: row["wish"]',
        'wish_of = {row["person"]: row["wish"].replace("_end", "_any")',
    ),
    "limits meetings every day": (SHORT_DAYS, "DAYS"),
    "limits meetings only on Monday": (SHORT_DAYS, '["Monday"]'),
    "drops a long meeting, not shortening it": (
        "min(end, start + 60)",
        "end if end - start <= 60 else start",
    ),
    "wants long meetings every day": (LONG_DAYS, "DAYS"),
    "wants long meetings only on Tuesday": (LONG_DAYS, '["Tuesday"]'),
    "refuses exactly 30 minutes": ("length < 30", "length <= 30"),
}


def wrong_programs():
    assert [fault for fault, (old, _) in FAULTS.items() if RIGHT.count(old) != 1] == []
    return {fault: RIGHT.replace(old, new) for fault, (old, new) in FAULTS.items()}
