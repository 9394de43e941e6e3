"""`make demo`: M-TRACE in two calls, on two TimeConfQA items, with a model on this machine."""

import textwrap

import inspect_ai
from inspect_ai.log import EvalSample
from inspect_ai.model import get_model
from transformers.utils import logging

from timeanchor.solvers import mtrace_fast
from timeanchor.tasks import timeconfqa

MODEL = "hf/HuggingFaceTB/SmolLM2-1.7B-Instruct"
# Chosen to show both sides of the method: false dates that are well known, and true ones that
# no model can know.
ITEMS = ["cd835287a5ac", "fad7fa3baba8"]


def show(label: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"{label:10}", subsequent_indent=" " * 10))


def tell(sample: EvalSample) -> None:
    problem, memory = sample.metadata["problem"], sample.store["ChoiceTrace:memory"]
    report, options = sample.store["MTraceTrace:report"], problem["options"]
    named = f"{problem['question']} {options}"
    facts = [f for f in report["external_facts"] if f["subject"] in named and f["object"] in named]
    print()
    show("Question", problem["question"])
    show("Options", ", ".join(options.values()))
    for fact in facts:
        years, said = fact["years"], (fact[key] for key in ("subject", "relation", "object"))
        show("Evidence", f"{' | '.join(said)} | {years['start']}-{years['end']}")
    for term in memory:
        sure = term["confidence"]
        years, use = f"{term['start']}-{term.get('end') or ''}", "" if term["used"] else ", unused"
        show("Memory", f"{term['holder']}, {years} (confidence {sure}{use})")
    if report["conflicts"]:
        show("Verdict", "Memory refutes the evidence.")
    elif sample.store["ChoiceTrace:checked"]:
        show("Verdict", "The evidence stands.")
    else:
        show("Verdict", "Memory cannot check the evidence, so the answer rests on that alone.")
    letter = sample.output.completion.removeprefix("ANSWER: ")
    show("Answer", f"{options[letter]} ({'right' if letter == sample.target else 'wrong'})")


def main() -> None:
    print(f"Running mtrace_fast with {MODEL}. It takes about two minutes.", flush=True)
    logging.disable_progress_bar()
    model = get_model(MODEL, dtype="float32", do_sample=False)
    task = timeconfqa(evidence="all")
    (log,) = inspect_ai.eval(
        task, model, solver=mtrace_fast(), sample_id=ITEMS, max_tokens=40, display="none"
    )
    if log.error:
        raise SystemExit(log.error.message)
    for sample in log.samples or []:
        tell(sample)


if __name__ == "__main__":
    main()
