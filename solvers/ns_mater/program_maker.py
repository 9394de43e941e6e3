"""One program for each coder and rule set, however many samples ask for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from logging import getLogger

import anyio
from inspect_ai.util import span, suspend_limits

from timeanchor.runtime.default_model import model_for
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import SYNTHESIS, ProgramRecord
from timeanchor.sandbox import SandboxInfo, describe_sandbox
from timeanchor.scheduling.logistics.cases import Case, demonstrations
from timeanchor.solvers.ns_mater import cache
from timeanchor.solvers.ns_mater.synthesis import CODER, Synthesis, verify

logger = getLogger(__name__)


def dialect_of(sandbox: SandboxInfo) -> str:
    """What the coder must be told about the Python that will run its program."""
    return f"{sandbox.subset or 'Use the standard library only.'}\n\n"


@dataclass
class ProgramMaker:
    """One solver instance serves every model in a run, so everything here is keyed."""

    prompts: Prompts
    variant: str
    cases: Mapping[bool, Sequence[Case]]
    """The verification cases for serial (False) and for parallel (True) rules."""
    rounds: int
    seed: int
    supplied: str | None
    _locks: dict[str, anyio.Lock] = field(default_factory=lambda: defaultdict(anyio.Lock))
    _started: dict[str, Synthesis] = field(default_factory=dict)
    _finished: dict[str, ProgramRecord] = field(default_factory=dict)

    async def program_for(self, rules: str, parallel: bool) -> ProgramRecord:
        # The sample that happens to come first must not pay for everyone's program.
        with suspend_limits():
            sandbox = await describe_sandbox()
            work = Synthesis(
                self.prompts,
                rules,
                dialect_of(sandbox),
                demonstrations(parallel),
                self.cases[parallel],
                self.rounds,
            )
            key = cache.cache_key(
                model_for(CODER),
                rules=rules,
                prompts=[self.prompts.texts[name] for name in ("contract", "generate", "debug")],
                variant=self.variant,
                cases=[case.model_dump() for case in (*work.demonstrations, *work.cases)],
                rounds=self.rounds,
                seed=self.seed,
                sandbox=[sandbox.name, work.dialect],
            )
            async with self._locks[key]:
                if key not in self._finished:
                    async with span(SYNTHESIS):
                        work = self._started.setdefault(key, work)
                        self._finished[key] = await self._obtain(key, work, sandbox.name)
                    _warn_if_unverified(self._finished[key], parallel)
        return self._finished[key]

    async def _obtain(self, key: str, work: Synthesis, sandbox: str) -> ProgramRecord:
        coder = str(model_for(CODER))
        if self.supplied is not None:
            best = await verify(self.supplied, work.cases)
            work.drafts = [best]
        elif cached := cache.load(key):
            return ProgramRecord(
                **cached.model_dump(exclude={"format"}),
                origin="cached",
                sandbox=sandbox,
                verified=True,
            )
        else:
            best = await work.finish()
        record = ProgramRecord(
            code=best.code,
            origin="made" if self.supplied is None else "supplied",
            coder=coder if self.supplied is None else None,
            sandbox=sandbox,
            verified=best.passed if work.cases else None,
            accuracies=[draft.accuracy for draft in work.drafts] if work.cases else [],
        )
        if record.origin == "made" and record.verified and record.code:
            cache.save(
                key,
                cache.CachedProgram(coder=coder, code=record.code, accuracies=record.accuracies),
            )
        return record


def _warn_if_unverified(program: ProgramRecord, parallel: bool) -> None:
    rules = f"the {'parallel' if parallel else 'serial'} rules"
    if program.code is None:
        logger.warning(
            f"{program.coder} wrote no program for {rules}, so those samples score unparsed. "
            "Try a higher --max-tokens, or another --model-role coder=MODEL."
        )
    elif program.verified is False:
        logger.warning(
            f"No program for {rules} passed verification. Using the best, which times "
            f"{max(program.accuracies):.0%} of the cases' events right."
        )
