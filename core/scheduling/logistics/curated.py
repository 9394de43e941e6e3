"""Short plans, each built to expose one way of misreading the scheduling rules."""

from timeanchor.scheduling.logistics.events import Condition, Event

NamedPlan = tuple[str, list[Event], Condition | None]

DEMONSTRATIONS: tuple[NamedPlan, ...] = (
    (
        "one delivery, delayed",
        [
            Event("loading", "p0", "t0", "l0_1", 12),
            Event("transport", "t0", "l0_1", "l0_0", 30),
            Event("unloading", "p0", "t0", "l0_0", 9),
        ],
        Condition("transport", "delay", "t0", "l0_1", "l0_0", 15),
    ),
    (
        "two packages on one flight",
        [
            Event("loading", "p1", "a0", "l0_0", 20),
            Event("loading", "p2", "a0", "l0_0", 14),
            Event("transport", "a0", "l0_0", "l1_0", 55),
            Event("unloading", "p1", "a0", "l1_0", 8),
            Event("unloading", "p2", "a0", "l1_0", 17),
        ],
        None,
    ),
)

SERIAL_OR_PARALLEL: tuple[NamedPlan, ...] = (
    (
        "two vehicles with nothing in common",
        [
            Event("loading", "p0", "t0", "l0_1", 21),
            Event("transport", "t0", "l0_1", "l0_2", 34),
            Event("transport", "t1", "l1_0", "l1_1", 13),
            Event("loading", "p1", "t1", "l1_1", 7),
            Event("unloading", "p0", "t0", "l0_2", 16),
        ],
        None,
    ),
    (
        "a delayed unload, then a load at the same stop",
        [
            Event("loading", "p0", "t0", "l0_1", 11),
            Event("transport", "t0", "l0_1", "l0_0", 26),
            Event("unloading", "p0", "t0", "l0_0", 19),
            Event("loading", "p1", "t0", "l0_0", 6),
            Event("transport", "t0", "l0_0", "l0_2", 23),
        ],
        Condition("unloading", "delay", "p0", "t0", "l0_0", 40),
    ),
    (
        "a speed-up of the longest load",
        [
            Event("loading", "p0", "a0", "l0_0", 18),
            Event("loading", "p1", "a0", "l0_0", 47),
            Event("loading", "p2", "a0", "l0_0", 10),
            Event("transport", "a0", "l0_0", "l1_0", 62),
            Event("unloading", "p1", "a0", "l1_0", 15),
        ],
        Condition("loading", "expedite", "p1", "a0", "l0_0", 35),
    ),
    (
        "a delay of a trip that is made twice",
        [
            Event("transport", "t0", "l0_0", "l0_2", 14),
            Event("transport", "t0", "l0_2", "l0_1", 27),
            Event("transport", "t0", "l0_1", "l0_0", 9),
            Event("transport", "t0", "l0_0", "l0_1", 22),
            Event("transport", "t0", "l0_1", "l0_0", 31),
        ],
        Condition("transport", "delay", "t0", "l0_1", "l0_0", 25),
    ),
    (
        "a delay of a package's second load",
        [
            Event("loading", "p0", "t0", "l0_1", 8),
            Event("transport", "t0", "l0_1", "l0_0", 24),
            Event("unloading", "p0", "t0", "l0_0", 12),
            Event("loading", "p0", "a0", "l0_0", 29),
            Event("transport", "a0", "l0_0", "l1_0", 51),
        ],
        Condition("loading", "delay", "p0", "a0", "l0_0", 1500),
    ),
)

PARALLEL_ONLY: tuple[NamedPlan, ...] = (
    (
        "loads wait for the last of their packages",
        [
            Event("loading", "p0", "t0", "l0_1", 17),
            Event("transport", "t0", "l0_1", "l0_0", 28),
            Event("unloading", "p0", "t0", "l0_0", 13),
            Event("loading", "p1", "a0", "l0_0", 36),
            Event("loading", "p0", "a0", "l0_0", 9),
            Event("loading", "p2", "a0", "l0_0", 20),
            Event("transport", "a0", "l0_0", "l1_0", 44),
        ],
        None,
    ),
    (
        "a package waits only for its own unload",
        [
            Event("loading", "p0", "a0", "l0_0", 10),
            Event("loading", "p1", "a0", "l0_0", 15),
            Event("transport", "a0", "l0_0", "l1_0", 38),
            Event("unloading", "p1", "a0", "l1_0", 52),
            Event("unloading", "p0", "a0", "l1_0", 7),
            Event("loading", "p2", "a0", "l1_0", 11),
            Event("loading", "p0", "t1", "l1_0", 18),
        ],
        None,
    ),
    (
        "a package waits for a vehicle that comes late",
        [
            Event("loading", "p0", "t0", "l0_1", 6),
            Event("transport", "t0", "l0_1", "l0_0", 19),
            Event("unloading", "p0", "t0", "l0_0", 8),
            Event("transport", "a1", "l1_0", "l0_0", 95),
            Event("loading", "p0", "a1", "l0_0", 14),
            Event("transport", "t0", "l0_0", "l0_2", 21),
        ],
        Condition("transport", "expedite", "a1", "l1_0", "l0_0", 30),
    ),
)
