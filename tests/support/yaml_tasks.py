"""Small task files, and the environment in which the real lm_eval stays on this machine."""

import json
import re
from pathlib import Path

import yaml

from support.helpers import ROOT

EXAMPLE = str(ROOT / "examples" / "yaml_task" / "space_dates.yaml")
ROW = {
    "q": "Who led Avalon in 1965?",
    "choices": ["Al Ash", "Bea Brook", "Cy Cedar", "I don't know"],
    "label": 1,
    "name": "Bea Brook",
    "false": "Al Ash",
    "notes": ["Al Ash led from 1961 to 1969.", "Bea Brook led from 1941 to 1949."],
}
CHOICE = {"output_type": "multiple_choice", "doc_to_choice": "choices", "doc_to_target": "label"}


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return str(path)


def write_task(rows=(ROW,), folder=".", task="mine", **settings):
    """A generate_until task on `rows`, unless `settings` say otherwise."""
    folder = Path(folder).resolve()
    config = {
        "task": task,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": write_rows(folder / f"{task}.jsonl", rows)}},
        "test_split": "test",
        "doc_to_text": "Q: {{q}}\nA:",
        "doc_to_target": "name",
    }
    path = folder / f"{task}.yaml"
    path.write_text(yaml.safe_dump(config | settings, sort_keys=False), encoding="utf-8")
    return path


def offline(folder):
    flags = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY")
    return dict.fromkeys(flags, "1") | {"HF_HOME": str(folder), "HF_DATASETS_CACHE": str(folder)}


CODE = """
def text(doc): return doc["q"].upper()
def choices(doc): return doc["choices"][::-1]
def target(doc): return 2 - doc["label"]
def examples(): return [{"q": f"Example {n}?", "name": f"name {n}"} for n in range(5)]
def docs(rows): return rows.filter(lambda r: r["label"]).map(lambda r: {"q": r["q"] + "!"})
def last_word(resps, docs): return [[one.split(" ")[-1] for one in own] for own in resps]
def near(references, predictions, within):
    return abs(len(references[0]) - len(predictions[0])) <= within

def results(doc, results):
    return {"acc": results[0].endswith(doc["name"].split()[-1]), "length": len(results[0])}

class Named:
    def __init__(self, column): self.column = column
    def apply(self, resps, docs):
        for own, doc in zip(resps, docs):
            yield [doc[self.column] if doc[self.column] in one else "[invalid]" for one in own]
"""


def write_coded_task(code=CODE, **settings):
    """A task beside a utils.py. A setting that starts with `!function` is written as that tag."""
    path = write_task(**settings)
    path.write_text(re.sub(r"'(!function \S+)'", r"\1", path.read_text("utf-8")), "utf-8")
    path.with_name("utils.py").write_text(code)
    return path
