"""Where a sample's program comes from: a user's file, the cache on disk, or the coder model."""

from collections.abc import Hashable
from logging import getLogger
from pathlib import Path
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.util import concurrency, span, suspend_limits

from timeanchor.errors import InputError, file_path, one_of, whole_number
from timeanchor.files.text import read_bytes, read_text
from timeanchor.problems import BaseProblem, Metadata
from timeanchor.runtime.benchmarks import benchmark_of
from timeanchor.runtime.default_model import model_for
from timeanchor.runtime.markdown import code_block, plain
from timeanchor.runtime.methods import EARLIER_WORK, Arguments, SharedWork
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import SYNTHESIS, ProgramRecord, ScheduleTrace
from timeanchor.sandbox import SandboxInfo, describe_sandbox
from timeanchor.scheduling.domain import FUNCTION, Case, Domain
from timeanchor.solvers.ns_mater import cache
from timeanchor.solvers.ns_mater.prompts import CODING, PROMPTS
from timeanchor.solvers.ns_mater.released_key import released_inputs
from timeanchor.solvers.ns_mater.synthesis import CODER, Synthesis
from timeanchor.solvers.ns_mater.verification import RANDOM_INPUTS

logger = getLogger(__name__)

CASE_SETS = ("curated", "random")
MOST_ROUNDS = 10_000
USUAL_ROUNDS = 10


def domain_of(metadata: Metadata) -> Domain:
    declared = benchmark_of(metadata).domain
    assert declared, "the method's declaration refuses a benchmark that has none"
    return declared(metadata)


def _refusal(metadata: Metadata) -> str | None:
    try:
        domain_of(metadata)
    except InputError as error:
        return str(error)
    return None


def _coder_calls(args: Arguments) -> int:
    if "program" in args or args.get("variant") in ("no_neural", "no_symbolic"):
        return 0
    most = 0 if args.get("variant") == "no_verification" else args.get("rounds", USUAL_ROUNDS)
    return 1 + min(int(most), USUAL_ROUNDS)


ON_A_DOMAIN: dict[str, Any] = {
    "takes": BaseProblem,
    "needs": lambda benchmark: benchmark.domain,
    "refuses": _refusal,
    "shared_work": SharedWork(
        key=lambda metadata: (domain_of(metadata).name, domain_of(metadata).rules),
        store_key="ScheduleTrace:program",
        role=CODER,
        calls=_coder_calls,
        tokens=(3000, 1500),
    ),
}
"""The declaration of a method that has a program written for the sample's domain."""


def dialect_of(sandbox: SandboxInfo) -> str:
    """What the coder must be told about the Python that will run its program."""
    return f"{sandbox.subset or 'Use the standard library only.'}\n\n"


class ProgramSource:
    """Provides one program for each coder and domain, however many samples ask for it.

    One instance serves every model in a run, so its state is held by coder.
    """

    def __init__(
        self,
        prompts: Prompts,
        cases: str,
        extra_cases: str | None,
        rounds: int,
        seed: int,
        program: str | None,
        variant: str = "full",
        at_random: bool = False,
    ) -> None:
        self.case_set = one_of("cases", cases, CASE_SETS)
        whole_number("rounds", rounds, least=0, most=MOST_ROUNDS)
        self.prompts, self.variant, self.seed, self.at_random = prompts, variant, seed, at_random
        self.verifying = variant != "no_verification"
        self.rounds = rounds if self.verifying else 0
        self.extra = (
            None if extra_cases is None else file_path("extra_cases", extra_cases).resolve()
        )
        if self.extra:
            # What it must hold depends on the domain, but a wrong path can be refused now.
            read_bytes(self.extra)
        self.supplied = None if program is None else _read_program(file_path("program", program))
        self._cases: dict[Domain, list[Case]] = {}
        self._started: dict[Hashable, Synthesis] = {}
        self._finished: dict[Hashable, ProgramRecord] = {}

    def cases_for(self, domain: Domain) -> list[Case]:
        if self.verifying and domain not in self._cases:
            cases = domain.cases
            if self.case_set == "random":
                if domain.simulator is None:
                    raise InputError(f"cases=random needs a simulator: {domain.name} have none.")
                cases = domain.simulator.full_size(self.seed, len(cases))
            self._cases[domain] = [*cases, *(domain.read_cases(self.extra) if self.extra else ())]
        return self._cases.get(domain, [])

    async def fetch(self, state: TaskState, domain: Domain) -> str | None:
        """The domain's program, noted in the sample's trace and transcript."""
        # A resumed run keeps its earlier program, even an unverified one, which is never cached.
        earlier = (ProgramRecord(**own) for own in state.metadata.get(EARLIER_WORK, []))
        record = next((own for own in earlier if own.coder == str(model_for(CODER))), None)
        record = record or await self._program_for(domain)
        state.store_as(ScheduleTrace).program = record
        transcript().info(_program_view(record), source="Program")
        return record.code

    async def _program_for(self, domain: Domain) -> ProgramRecord:
        cases = self.cases_for(domain)
        # The work serves all samples, so it must not count against the first one's limits.
        with suspend_limits():
            sandbox = await describe_sandbox()
            new = Synthesis(self.prompts, domain, dialect_of(sandbox), cases, (), self.rounds)
            inputs = self._shaping(new, sandbox)
            key = cache.path_for(inputs), repr(cases)
            # Another arm's solver may be making the same program, which the cache will then hold.
            async with concurrency(SYNTHESIS, 1, key=str(key[0]), visible=False):
                if key not in self._finished:
                    if self.at_random and domain.simulator:
                        new.random = domain.simulator.growing(self.seed, RANDOM_INPUTS)
                    async with span(SYNTHESIS):
                        synthesis = self._started.setdefault(key, new)
                        self._finished[key] = await self._obtain(synthesis, inputs, sandbox)
                    _warn_if_unverified(self._finished[key], domain)
        return self._finished[key]

    def _shaping(self, synthesis: Synthesis, sandbox: SandboxInfo) -> dict[str, Any]:
        """What makes a program another experiment's. Its cases do not: it is tested on them."""
        texts = {name: self.prompts.texts[name] for name in ("contract", *CODING)}
        return {
            "domain": [synthesis.contract, synthesis.domain.name],
            "rules": synthesis.domain.rules,
            "replaced": {name: text for name, text in texts.items() if text != PROMPTS[name]},
            "variant": self.variant,
            "cases": self.case_set,
            "rounds": self.rounds,
            "seed": self.seed,
            "sandbox": sandbox.name,
        }

    async def _obtain(
        self, synthesis: Synthesis, inputs: dict[str, Any], sandbox: SandboxInfo
    ) -> ProgramRecord:
        def place(extra: Path | None, random: bool) -> Path:
            # What a program learnt from further cases must not reach a run that has none.
            return cache.path_for(inputs | {"extra": extra, "random": random})

        cached, found_at = None, None
        if self.supplied is None and self.verifying:
            extras, randoms = dict.fromkeys([self.extra, None]), [True] * self.at_random + [False]
            places = [place(extra, random) for extra in extras for random in randoms]
            if released := released_inputs(synthesis.domain, inputs, self.extra, sandbox):
                places.append(cache.path_for(released))
            stored = ((program, path) for path in places if (program := cache.load(path)))
            cached, found_at = next(stored, (None, None))
        drafts, given = synthesis.drafts, self.supplied or (cached and cached.code)
        if given and not drafts:
            await synthesis.add(given, "from the cache" if cached else "as supplied")
        best = drafts[0] if self.supplied else await synthesis.finish()

        coder, is_reused = str(model_for(CODER)), cached and best.code == cached.code
        accuracies = [*(cached.accuracies[:-1] if cached else []), *(d.accuracy for d in drafts)]
        if best.passed and best.code and self.verifying and not (self.supplied or is_reused):
            random = found_at in (place(self.extra, True), place(None, True)) or any(
                draft.failure and draft.random_inputs is not None for draft in drafts
            )
            program = cache.CachedProgram(coder=coder, code=best.code, accuracies=accuracies)
            cache.save(place(self.extra, random), program)
        return ProgramRecord(
            code=best.code,
            origin="supplied" if self.supplied else "cached" if is_reused else "made",
            coder=None if self.supplied else coder,
            sandbox=sandbox.name,
            verified=best.passed if self.verifying else None,
            accuracies=accuracies if self.verifying else [],
            cases=len(synthesis.cases),
            random_inputs=best.random_inputs,
        )


def _read_program(path: Path) -> str:
    code = read_text(path)
    if FUNCTION not in code:
        raise InputError(f"{path} does not define {FUNCTION}. Give a Python file that does.")
    return code


def _warn_if_unverified(program: ProgramRecord, domain: Domain) -> None:
    if program.code is None:
        logger.warning(
            f"{program.coder} wrote no program for {domain.name}, so those samples score unparsed. "
            "Try a higher --max-tokens, or another --model-role coder=MODEL."
        )
    elif program.verified is False:
        logger.warning(
            f"No program for {domain.name} passed verification. Using the best, which "
            f"{_checks(program)}."
        )


def _checks(record: ProgramRecord) -> str:
    """What the program was run on, and how it did."""
    if record.verified is None:
        return "was run on no case"
    cases = f"the {record.cases} cases" if record.cases else "its cases"
    if record.random_inputs is None:
        return f"passed {cases}" if record.verified else f"failed some of {cases}"
    then = "" if record.verified else ", and failed the next"
    return f"passed {cases} and {record.random_inputs} random inputs{then}"


def _program_view(record: ProgramRecord) -> str:
    status = {True: "verified", False: "NOT verified", None: "unchecked"}[record.verified]
    rounds = ", ".join(f"{accuracy:.0%}" for accuracy in record.accuracies) or "not measured"
    by = f" by {plain(record.coder)}" if record.coder else ""
    return (
        f"**Program: {status}** ({record.origin}{by}; sandbox: {plain(record.sandbox)}). "
        f"It {_checks(record)}. Entries right, by round: {rounds}.\n\n"
        f"{code_block(record.code or '# none')}"
    )
