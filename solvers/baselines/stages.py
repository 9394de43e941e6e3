"""A method's stages as the transcript shows them: a span for each, and a note of its result."""

from collections.abc import Iterable

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser
from inspect_ai.solver import TaskState
from inspect_ai.util import span

from timeanchor.replies.declaration import last_declaration
from timeanchor.runtime.calls import answer, note_failure, write
from timeanchor.runtime.markdown import plain
from timeanchor.runtime.outputs import final_reply
from timeanchor.solvers.baselines.passages import NOTHING


def note(source: str, headline: str, entries: Iterable[str] = ()) -> None:
    bullets = "".join(f"\n- {plain(entry)}" for entry in entries if entry.strip())
    transcript().info(f"**{plain(headline)}**\n{bullets}", source=source)


async def free_text(agent: str, prompt: str) -> str:
    """Text for a later stage. An empty reply counts as the agent's failure."""
    async with span(agent):
        text = await write(prompt)
        if not text:
            note_failure(agent)
        note(agent, "Wrote:" if text else "Wrote nothing.", text.splitlines())
    return text or NOTHING


async def conclude(state: TaskState, agent: str, prompt: str) -> TaskState:
    """The call whose reply is scored."""
    async with span(agent):
        await answer(state, prompt)
        declared = last_declaration(final_reply(state.output))
        note(agent, f"Declared: {declared.text}" if declared.marked else "No answer line.")
    return state


async def conclude_again(state: TaskState, agent: str, prompt: str) -> TaskState:
    """Replace the last `conclude`, whose reply then stays in the transcript alone."""
    state.messages.pop()
    # The first call's event holds the old message, and must keep its text.
    state.messages[-1] = ChatMessageUser(content=prompt)
    return await conclude(state, agent, prompt)
