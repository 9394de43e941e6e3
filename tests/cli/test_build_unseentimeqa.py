import json

from click.testing import CliRunner

from support.processes import command
from timeanchor.cli.main import main
from timeanchor.datasets.unseentimeqa.dataset import build_items


def build(*args):
    return CliRunner().invoke(main, ["build", "unseentimeqa", "--out", "items.jsonl", *args])


def test_a_built_file_reads_back_as_the_same_items(tmp_path):
    result = build("--source=generated", "--n=14", "--seed=3", "--events=12")
    assert result.output == "Wrote 14 items to items.jsonl.\n"
    line = json.loads((tmp_path / "items.jsonl").read_text("utf-8").splitlines()[0])
    assert {"plan", "data_split", "domain_description", "answers", "depth"} <= set(line)
    assert build_items("items.jsonl") == build_items("generated", n=14, seed=3, events=12)


def test_levels_that_the_default_filter_leaves_out_are_reported():
    build("--source=generated", "--n=12", "--level=easy", "--level=hard_serial")
    assert "keep 6 of the 12" in build_items("items.jsonl").notes[0]


def test_the_input_is_not_overwritten():
    build("--source=generated", "--n=2")
    assert "would overwrite" in build("--source=items.jsonl", "--n=1").stderr
    assert len(build_items("items.jsonl").items) == 2


def test_the_file_does_not_depend_on_hashing(tmp_path):
    for seed in "12":
        arguments = ["--source=generated", "--n=40", "--out", tmp_path / seed]
        command("timeanchor", "build", "unseentimeqa", *arguments, PYTHONHASHSEED=seed)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
