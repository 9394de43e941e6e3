"""The steps of one sample that `nsmater` and `nsmater_fast` share, and their transcript views."""

from collections.abc import Sequence

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolDef, ToolError

from timeanchor.runtime.default_model import model_for
from timeanchor.runtime.markdown import code_block, plain, table
from timeanchor.runtime.methods import EARLIER_WORK
from timeanchor.runtime.traces import ProgramRecord, ScheduleTrace, Timeline
from timeanchor.sandbox import SandboxOutage
from timeanchor.scheduling.logistics.events import Event
from timeanchor.solvers.ns_mater.program import FUNCTION, Inputs, Run, run_program
from timeanchor.solvers.ns_mater.program_maker import ProgramMaker
from timeanchor.solvers.ns_mater.synthesis import CODER


async def fetch_program(
    state: TaskState, maker: ProgramMaker, rules: str, parallel: bool
) -> str | None:
    """The scheduler for these rules, noted in the sample's trace and transcript."""
    # A run that continues another keeps to its program, even one that the cache refuses.
    earlier = (ProgramRecord(**own) for own in state.metadata.get(EARLIER_WORK, []))
    record = next((own for own in earlier if own.coder == str(model_for(CODER))), None)
    record = record or await maker.program_for(rules, parallel)
    state.store_as(ScheduleTrace).program = record
    transcript().info(_program_view(record), source="Program")
    return record.code


def show_events(sentences: Sequence[str], events: Sequence[Event | None]) -> None:
    parses = (", ".join(map(str, event or ["nothing"])) for event in events)
    rows = zip(sentences, parses, strict=True)
    transcript().info(table(["Sentence", "Parsed as"], rows), source="Events")


async def call_scheduler(code: str, inputs: Inputs) -> Run:
    """Run the program as a tool call. No model decides on it, so none can miscopy the inputs."""
    runs: list[Run] = []

    async def run(condition: str) -> str:
        runs.append(await run_program(code, inputs))
        if runs[0].timeline is None:
            raise ToolError(runs[0].error)
        transcript().info(_timeline_view(runs[0].timeline), source="Timeline")
        return f"Timed {len(runs[0].timeline)} events."

    tool = ToolDef(run, FUNCTION, "Run the scheduler.", {"condition": "The parsed condition."})
    call = ToolCall(FUNCTION, FUNCTION, {"condition": repr(inputs.arguments()["condition"])})
    result = await execute_tools([ChatMessageAssistant(content="", tool_calls=[call])], [tool])
    if not runs:
        # Inspect turns some exceptions into tool errors. An outage must not be scored.
        raise SandboxOutage(
            f"The scheduler did not run: {getattr(result.messages[0], 'error', '')}"
        )
    return runs[0]


def _timeline_view(timeline: Timeline) -> str:
    return table(["Start", "End", "Event"], ((start, end, text) for start, text, end in timeline))


def _program_view(record: ProgramRecord) -> str:
    status = {True: "verified", False: "NOT verified", None: "unchecked"}[record.verified]
    rounds = ", ".join(f"{accuracy:.0%}" for accuracy in record.accuracies) or "not measured"
    by = f" by {plain(record.coder)}" if record.coder else ""
    return (
        f"**Program: {status}** ({record.origin}{by}; sandbox: {plain(record.sandbox)}). "
        f"Events timed right, by round: {rounds}.\n\n{code_block(record.code or '# none')}"
    )
