"""Compare the reference simulator with an item set's labels, and score time-blind guesses."""

import argparse
from collections import Counter

from timeanchor.datasets.unseentimeqa.dataset import build_items
from timeanchor.datasets.unseentimeqa.guesses import time_blind_guesses
from timeanchor.datasets.unseentimeqa.item import PlanItem
from timeanchor.scheduling.logistics.oracle import locate
from timeanchor.scheduling.logistics.parse import parse_event, parse_question
from timeanchor.scheduling.logistics.rules import LEVELS


def names_a_repeated_event(item: PlanItem) -> bool:
    condition = parse_question(item.question).condition
    keys = [parse_event(sentence).key for sentence in item.problem.events]
    return condition is not None and keys.count(condition.key) > 1


def report(level: str, items: list[PlanItem]) -> None:
    hits: Counter[str] = Counter()
    disagreements = []
    for item in items:
        answers = locate(item.problem, level)
        hits["simulator: same set"] += set(answers) == set(item.answers)
        hits["simulator: answer is gold"] += answers[0] in item.answers
        for name, guess in time_blind_guesses(item.problem).items():
            hits[f"guess: {name}"] += guess in item.answers
        if set(answers) != set(item.answers):
            kind = "ambiguous" if names_a_repeated_event(item) else "doubtful"
            disagreements.append(f"{kind} {item.sample_id} {item.plan}: {answers}, {item.answers}")
    print(f"{level}: {len(items):,} items, {len({item.plan for item in items}):,} plans")
    for name, count in hits.items():
        print(f"  {name:34}{count:6,}{count / len(items):8.2%}")
    for line in sorted(disagreements):
        print(f"  {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="official, generated, or a folder")
    parser.add_argument("--n", type=int, help="items for each level")
    parser.add_argument("--events", type=int, help="events in each generated plan")
    arguments = parser.parse_args()
    for level in LEVELS:
        items, notes = build_items(arguments.source, level, n=arguments.n, events=arguments.events)
        for note in notes:
            print(note)
        report(level, items)


if __name__ == "__main__":
    main()
