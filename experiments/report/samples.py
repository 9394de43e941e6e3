"""Reading single samples whole, for the little that a log's index leaves out."""

from pathlib import Path

from inspect_ai.log import EvalSample, read_eval_log_sample

from timeanchor.runtime.traces import ProgramRecord, ScheduleTrace


def read_sample(log: Path, id: str | int, epoch: int) -> EvalSample:
    return read_eval_log_sample(log, id, epoch, exclude_fields={"events", "attachments"})


def program_of(sample: EvalSample) -> ProgramRecord | None:
    return sample.store_as(ScheduleTrace).program
