"""M-TRACE's agents. Each is handed only what the paper lets it see."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from inspect_ai.log import transcript
from inspect_ai.util import span

from timeanchor.names import words
from timeanchor.problems import ChoiceProblem, list_options
from timeanchor.replies.choice import match_option
from timeanchor.replies.declaration import without_reasoning
from timeanchor.runtime.ask import ask
from timeanchor.runtime.markdown import plain
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.m_trace import forms, views
from timeanchor.solvers.m_trace.claims import Evidence, Pool, grounded
from timeanchor.solvers.m_trace.report import AnyConflict, CheckedStep

# Each step costs two calls, so a model that loops must not set the bill.
MOST_STEPS = 8
ADJUDICATOR = "adjudicator"


@dataclass(frozen=True)
class Agents:
    problem: ChoiceProblem
    prompts: Prompts
    tools: bool
    temporal: bool

    async def recall_timeline(self) -> forms.StateTimeline | None:
        """Section 4.1: from the bare question, with no options and no evidence."""
        prompt = self.prompts("timeline", question=self.problem.question)
        timeline = await ask("timeline", prompt, forms.StateTimeline, self.tools)
        if timeline:
            transcript().info(views.timeline_view(timeline), source="Timeline")
        return timeline

    async def decompose(self) -> list[str]:
        """Section 4.2. If it fails, the question itself is the one step."""
        prompt = self.prompts(self._variant("decompose"), question=self.problem.question)
        plan = await ask(
            "decomposer", prompt, forms.Plan, self.tools, check=lambda p: _some(p.steps)
        )
        steps = [step.description for step in plan.steps] if plan else [self.problem.question]
        cut = f"\n\nOnly the first {MOST_STEPS} are run." * (len(steps) > MOST_STEPS)
        transcript().info(views.steps_view(steps) + cut, source="Steps")
        return steps[:MOST_STEPS]

    async def run_step(
        self, number: int, step: str, memory: str | None, evidence: Evidence
    ) -> CheckedStep:
        """Sections 4.3 and 4.4: execute one step without the others, then check it."""
        question, text = self.problem.question, self.problem.evidence
        checked = CheckedStep(description=step)
        async with span("External execution"):
            prompt = self.prompts("execute", evidence=text, question=question, step=step)
            checked.finding = await ask(f"executor {number}", prompt, forms.Finding, self.tools)
            if checked.finding:
                transcript().info(views.finding_view(checked.finding), source="Finding")
        if checked.finding is None or memory is None:
            return checked
        async with span("Conflict checker"):
            finding = checked.finding.model_dump_json()
            prompt = self.prompts(self._variant("audit"), finding=finding, memory=memory)
            form = forms.Audit if self.temporal else forms.PlainAudit
            checked.audit = await ask(f"checker {number}", prompt, form, self.tools)
            if checked.audit:
                checked.conflicts = grounded(checked.audit.conflicts, evidence)
                transcript().info(views.check_view(checked), source="Check")
        return checked

    async def merge(self, pool: Pool) -> Sequence[AnyConflict]:
        """One conflict for each disputed fact. If merging fails, they all stand."""
        if not pool.conflicts:
            return []
        prompt = self.prompts(
            "merge", facts=_as_json(pool.cited_facts()), conflicts=_as_json(pool.conflicts)
        )
        form = forms.Merge if self.temporal else forms.PlainMerge
        async with span("Conflict merger"):
            merged = await ask(
                "merger", prompt, form, self.tools, check=lambda m: _some(m.conflicts)
            )
        if merged is None:
            return pool.conflicts
        return [pool.without_unknown_ids(conflict) for conflict in merged.conflicts]

    async def adjudicate(self, conflicts: Sequence[AnyConflict]) -> list[forms.Claim] | None:
        """Section 5.5: the true facts behind the conflicts, by the adjudicator's memory."""
        prompt = self.prompts("adjudicate", conflicts=_as_json(conflicts))
        async with span("Adjudicator"):
            rulings = await ask(
                ADJUDICATOR,
                prompt,
                forms.Rulings,
                self.tools,
                check=lambda r: _some(r.true_facts),
                role=ADJUDICATOR,
            )
        return rulings.true_facts if rulings else None

    async def supported_option(self, source: str, facts: str | None) -> str | None:
        """The option that one side's facts support, if any, with "I don't know" withheld."""
        if facts is None:
            return None
        question, options = self.problem.question, self.problem.candidates
        prompt = self.prompts(
            "option_analysis", facts=facts, question=question, options=list_options(options)
        )
        result = await ask(f"option analysis ({source})", prompt, forms.SupportedOption, self.tools)
        letter = None
        # An option's own text may be "None", so that word is never matched against them.
        if result and words(result.option)[:1] != [forms.NO_OPTION]:
            letter = match_option(result.option, options, explained=True)
        view = f"The {source} supports {views.option_view(letter, options)}."
        transcript().info(view, source="Option analysis")
        return letter

    async def own_knowledge(self) -> str | None:
        """From the question and its options, with no evidence."""
        options = list_options(self.problem.options)
        prompt = self.prompts("own_knowledge", question=self.problem.question, options=options)
        result = await ask("own knowledge", prompt, forms.OwnKnowledge, self.tools)
        if result is None:
            return None
        knowledge = without_reasoning(result.knowledge)
        transcript().info(plain(knowledge), source="Own knowledge")
        return knowledge

    def _variant(self, prompt: str) -> str:
        return prompt if self.temporal else f"{prompt}_without_time"


def _some(entries: Sequence[object]) -> None:
    if not entries:
        raise ValueError("the list must not be empty")


def _as_json(claims: Sequence[forms.Triple]) -> str:
    return json.dumps([claim.model_dump() for claim in claims], ensure_ascii=False)
