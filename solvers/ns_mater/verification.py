"""Testing a program: on the cases (section 4.1), and then on random inputs."""

from collections.abc import Sequence
from typing import NamedTuple

from inspect_ai.log import transcript

from timeanchor.runtime.markdown import code_block, plain, table
from timeanchor.scheduling.domain import Case, Domain
from timeanchor.solvers.ns_mater.program import Result, run_program

RANDOM_INPUTS = 300
# Starting a program costs more than a call does, but all the calls of a run share its time limit.
INPUTS_IN_A_RUN = 20


class Draft(NamedTuple):
    """One version of the program, and how it did."""

    code: str | None
    accuracy: float = 0
    failure: tuple[Case, Result] | None = None
    """The first case that it got wrong, or else the smallest random input."""
    random_inputs: int | None = None
    """How many it passed before one failed. None unless it was run on them."""

    @property
    def passed(self) -> bool:
        return self.code is not None and self.failure is None

    @property
    def rank(self) -> tuple[bool, float, int, bool]:
        return self.passed, self.accuracy, self.random_inputs or 0, bool(self.code)

    def verdict(self) -> str:
        if self.code is None:
            return "the reply holds no whole program"
        if self.failure is None:
            count = self.random_inputs
            return f"passes the cases and {count} random inputs" if count else "passes the cases"
        case, result = self.failure
        verb = "crashes on" if result.crashed else "fails"
        if self.random_inputs is not None:
            return f"passes the cases, but {verb} {case.name}"
        return f"{verb} the case {case.name!r}, with {int(100 * self.accuracy)}% right in all"


async def verify(
    code: str | None, domain: Domain, cases: Sequence[Case], random: Sequence[Case] = ()
) -> Draft:
    """Run every case and then, if all pass, the random inputs. Accuracy is as in Figure 3."""
    if code is None:
        transcript().info("The reply holds no whole program.", source="Verification")
        return Draft(None)
    failures, rows, right, total = [], [], 0, 0
    for case in cases:
        (result,) = await run_program(code, domain, case.inputs)
        matched, wanted = _matched(domain, case, result)
        right, total = right + matched, total + wanted
        if matched < wanted:
            failures.append((case, result))
        rows.append((case.name, f"{matched} of {wanted}", result.error[-200:]))
    draft = Draft(code, right / max(total, 1), failures[0] if failures else None)
    results = table(["Case", "Entries right", "Error"], rows) if rows else "Not verified."
    if draft.passed and random:
        passed, failure = await first_failure(code, domain, random)
        draft = draft._replace(failure=failure, random_inputs=passed)
        results += f"\n\nIt {plain(draft.verdict())}. They are run smallest first."
    transcript().info(f"{code_block(code)}\n\n{results}", source="Verification")
    return draft


async def first_failure(
    code: str, domain: Domain, cases: Sequence[Case]
) -> tuple[int, tuple[Case, Result] | None]:
    """How many cases pass before one fails, and that one."""
    for start in range(0, len(cases), INPUTS_IN_A_RUN):
        batch = cases[start : start + INPUTS_IN_A_RUN]
        results = await run_program(code, domain, *(case.inputs for case in batch))
        for number, (case, together) in enumerate(zip(batch, results, strict=True), start):
            if _is_right(domain, case, together):
                continue
            # A question gets a run of its own, so a failure counts only if it recurs in one.
            (alone,) = await run_program(code, domain, case.inputs)
            if not _is_right(domain, case, alone):
                return number, (case, alone)
    return len(cases), None


def _matched(domain: Domain, case: Case, result: Result) -> tuple[int, int]:
    """How many of the true entries are right, less one for each entry too many, and their count."""
    true = domain.entries(case.output)
    if result.error:
        return 0, true.total()
    found = domain.entries(result.output)
    return max((found & true).total() - max(found.total() - true.total(), 0), 0), true.total()


def _is_right(domain: Domain, case: Case, result: Result) -> bool:
    matched, wanted = _matched(domain, case, result)
    return matched == wanted
