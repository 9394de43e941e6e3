"""Code generation and the case-verification loop (section 4.1)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser
from inspect_ai.util import display_counter, span

from timeanchor.runtime.back_end import BROKEN
from timeanchor.runtime.calls import call_model, was_cut_off
from timeanchor.runtime.faults import Outage
from timeanchor.runtime.markdown import code_block, table
from timeanchor.runtime.prompts import Prompts
from timeanchor.scheduling.logistics.cases import Case
from timeanchor.solvers.ns_mater.program import (
    SchedulerInputs,
    SchedulerResult,
    extract_code,
    run_program,
    show_cases,
    true_timeline,
)

CODER = "coder"
LONGEST_OUTPUT = 20_000


class Draft(NamedTuple):
    """One version of the program, and how it did."""

    code: str | None
    accuracy: float = 0
    failure: tuple[Case, SchedulerResult] | None = None
    """The first case that it got wrong."""

    @property
    def passed(self) -> bool:
        return self.code is not None and self.failure is None


async def verify(code: str | None, cases: Sequence[Case]) -> Draft:
    """Run every case. Accuracy is by event, as in Figure 3."""
    if code is None:
        transcript().info("The reply holds no whole program.", source="Verification")
        return Draft(None)
    failures, rows, right = [], [], 0
    for case in cases:
        run = await run_program(code, SchedulerInputs.of(case))
        # A program may list the events in any order.
        found, true = Counter(run.timeline or []), Counter(true_timeline(case))
        matched = (found & true).total()
        right += matched
        if found != true:
            failures.append((case, run))
        rows.append((case.name, f"{matched} of {len(case.events)}", run.error[-200:]))
    results = table(["Case", "Events timed right", "Error"], rows) if rows else "Not verified."
    transcript().info(f"{code_block(code)}\n\n{results}", source="Verification")
    total = sum(len(case.events) for case in cases)
    return Draft(code, right / max(total, 1), failures[0] if failures else None)


@dataclass
class Synthesis:
    """Writes and debugs one program. If its sample is cancelled, the next resumes its drafts."""

    prompts: Prompts
    rules: str
    dialect: str
    demonstrations: Sequence[Case]
    cases: Sequence[Case]
    rounds: int
    drafts: list[Draft] = field(default_factory=list)
    blocked_calls: int = 0

    async def finish(self) -> Draft:
        """The first draft that passes, or the best when the rounds run out."""
        while len(self.drafts) <= self.rounds and not any(d.passed for d in self.drafts):
            # Until there is a program, there is nothing to debug.
            current = next((draft for draft in reversed(self.drafts) if draft.code), None)
            number = len(self.drafts)
            display_counter("program", f"round {number} of {self.rounds}")
            async with span(f"Debugger, round {number}" if current else "Code generator"):
                prompt = self._debug_prompt(current) if current else self._first_prompt()
                output = await call_model([ChatMessageUser(content=prompt)], None, CODER, True)
                if output.stop_reason == "content_filter":
                    self.blocked_calls += 1
                    # These prompts hold no item, so repeated blocks are an outage, not a result.
                    if self.blocked_calls > min(self.rounds, 2) and self.blocked_calls > len(
                        self.drafts
                    ):
                        raise Outage(
                            f"{BROKEN}: the coder's provider blocks the request for a program: "
                            f"{output.error}. Choose another with --model-role coder=MODEL."
                        )
                # Unfenced code that was cut off could be mistaken for a whole program.
                whole = "```" in output.completion or not was_cut_off(output)
                code = extract_code(output.completion) if whole else None
                self.drafts.append(await verify(code, self.cases))
        return max(self.drafts, key=lambda draft: (draft.passed, draft.accuracy, bool(draft.code)))

    def _first_prompt(self) -> str:
        return self._prompt("generate", demonstrations=show_cases(self.demonstrations))

    def _debug_prompt(self, draft: Draft) -> str:
        assert draft.failure, "a draft with code and no failure has passed"
        case, run = draft.failure
        return self._prompt(
            "debug",
            code=draft.code,
            input=SchedulerInputs.of(case),
            output=(run.error or repr(run.timeline))[:LONGEST_OUTPUT],
            truth=repr(true_timeline(case)),
        )

    def _prompt(self, name: str, **values: object) -> str:
        contract = self.prompts("contract")
        return self.prompts(
            name, contract=contract, rules=self.rules, dialect=self.dialect, **values
        )
