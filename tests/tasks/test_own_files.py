from support.helpers import HEADER, ROOT, premier_rows
from support.processes import command


def test_a_relative_path_works_with_the_task_file(tmp_path):
    (tmp_path / "mine.tsv").write_text(HEADER + premier_rows(), encoding="utf-8")
    task = ROOT / "tasks" / "timeconfqa.py"
    arguments = ("eval", task, "-Tfacts=mine.tsv", "-Tn=1", "--solver=oracle")
    result = command("inspect", *arguments, cwd=tmp_path, INSPECT_DISPLAY="plain")
    assert "timeconfqa (1 sample)" in result.stdout, result.stderr
