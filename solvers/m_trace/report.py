"""The conflict report (section 4.5), and the trace that M-TRACE leaves in the log."""

from inspect_ai.util import StoreModel
from pydantic import BaseModel, Field

from timeanchor.solvers.m_trace.forms import (
    Audit,
    Claim,
    Conflict,
    Fact,
    Finding,
    MergedConflict,
    PlainAudit,
    PlainConflict,
    PlainMergedConflict,
    StateTimeline,
)

AnyConflict = MergedConflict | Conflict | PlainMergedConflict | PlainConflict


class CheckedStep(BaseModel):
    """One step, what the evidence said for it, and how that compared with memory."""

    description: str
    finding: Finding | None = None
    audit: Audit | PlainAudit | None = None
    conflicts: list[AnyConflict] = []
    """The audit's conflicts, less repeats and those about things absent from the evidence.

    Their fact ids are this audit's own, not the report's.
    """


class OptionAnalysis(BaseModel):
    internal_view: str | None = None
    external_view: str | None = None
    unsupported: list[str]


class ConflictReport(BaseModel):
    """What the final reasoner is told about the clash between memory and evidence."""

    instruction: str | None = None
    internal_timeline: StateTimeline | None = None
    external_facts: list[Fact]
    internal_facts: list[Fact]
    conflicts: list[AnyConflict]
    time_anchor_conflict: AnyConflict | None = None
    option_analysis: OptionAnalysis
    adjudicated_facts: list[Claim] | None = None

    def as_prompt(self) -> str:
        """JSON without the parts that are absent, or that a ruling has replaced."""
        left_out = {name for name, value in self if value is None}
        if self.adjudicated_facts:
            left_out |= {"conflicts", "time_anchor_conflict"}
        return self.model_dump_json(exclude=left_out)


class MTraceTrace(StoreModel):
    """Every stage's result for one sample."""

    steps: list[CheckedStep] = Field(default_factory=list)
    own_knowledge: str | None = None
    report: ConflictReport | None = None
