"""Try nsmater_fast's checks on right parses, and on parses with one part made wrong."""

import argparse
import importlib
import sys
from collections import Counter
from pathlib import Path

from timeanchor.datasets.unseentimeqa.dataset import build_items
from timeanchor.scheduling.logistics.checks import event_fault, question_fault
from timeanchor.scheduling.logistics.parse import parse_event, parse_question

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
misreadings = importlib.import_module("support.misreadings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="official, generated, or a folder")
    parser.add_argument("--n", type=int, help="how many items")
    arguments = parser.parse_args()
    problems = [item.problem for item in build_items(arguments.source, n=arguments.n).items]
    tried: Counter[tuple[str, str]] = Counter()
    doubted: Counter[tuple[str, str]] = Counter()
    for sentence in {sentence for problem in problems for sentence in problem.events}:
        event = parse_event(sentence)
        for name, parse in [("right", event), *misreadings.wrong_events(event)]:
            tried["event", name] += 1
            doubted["event", name] += bool(event_fault(parse, sentence))
    for wording in {problem.question for problem in problems}:
        question = parse_question(wording)
        for name, parse in [("right", question), *misreadings.wrong_questions(question)]:
            tried["question", name] += 1
            doubted["question", name] += bool(question_fault(parse, wording))
    for (kind, name), count in sorted(tried.items()):
        print(f"{kind:9}{name:18}{doubted[kind, name]:8,} of {count:8,} doubted")
    for kind in ("event", "question"):
        wrong = [key for key in tried if key[0] == kind and key[1] != "right"]
        caught, count = (sum(counts[key] for key in wrong) for counts in (doubted, tried))
        print(f"{kind:9}{'all wrong parses':18}{caught:8,} of {count:8,} doubted")


if __name__ == "__main__":
    main()
