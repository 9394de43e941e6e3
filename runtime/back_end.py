"""One request to a back end, ending in an answer, a block or an outage."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from logging import getLogger
from typing import NamedTuple
from urllib.parse import urlsplit

import anyio
from anyio.lowlevel import RunVar
from inspect_ai.model import (
    ChatMessage,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelCall,
    ModelOutput,
)
from inspect_ai.tool import ToolChoice, ToolInfo, ToolParam, ToolParams

from timeanchor.runtime.faults import (
    ABOUT_TOOLS,
    REJECTIONS,
    BadReply,
    Fault,
    Outage,
    ToolRefusal,
    brief,
    reason_in,
)
from timeanchor.runtime.internals import Send, current_arm, current_item, intercept
from timeanchor.runtime.outputs import mended

logger = getLogger(__name__)

TRIAL_PROMPT = "Reply with the word OK."
TRIAL_TOOL = ToolInfo(
    name="reply",
    description="Hand in the reply.",
    parameters=ToolParams(
        properties={"text": ToolParam(type="string", description="The reply.")}, required=["text"]
    ),
)
# OpenAI's and Anthropic's clients give up after 600 seconds, and then try once more.
DEFAULT_TIMEOUT = 900
FIRST_NOTICE = 30
# So many rejections with no success are no accident, whether of items or of one tool.
PATTERN = 3
MOST_REMEMBERED = 10_000
BROKEN = "The set-up is broken"

_back_ends: RunVar[dict[tuple[str | None, ...], "BackEnd"]] = RunVar("back_ends")


class Attempt(NamedTuple):
    result: ModelOutput | Exception
    call: ModelCall | None = None

    @property
    def fault(self) -> Fault | None:
        if isinstance(self.result, Exception):
            return Fault.of(self.result)
        if self.call and self.call.error and self.result.stop_reason == "content_filter":
            # Inspect makes a reply of any 400 that says "blocked", even of a blocked account.
            return Fault(400, brief(reason_in(self.call.response)))
        return None


@dataclass
class BackEnd:
    """What this run has learnt about one model at one address."""

    name: str
    address: str
    takes_tools: bool | None = None
    takes_logprobs: bool | None = None
    accepted_tools: set[str] = field(default_factory=set)
    refused_tools: Counter[str] = field(default_factory=Counter)
    answered_items: set[str | None] = field(default_factory=set)
    rejected_items: set[str | None] = field(default_factory=set)
    retrying: dict[str | None, Fault] = field(default_factory=dict)
    """The last fault of each item whose request has not succeeded since."""
    last_answer: float = -math.inf
    _in_flight: int = 0
    _first_item: str | None = None
    _notices: int = 0
    _said: set[object] = field(default_factory=set)
    _tool_trials: int = 0
    _trial_lock: anyio.Lock = field(default_factory=anyio.Lock)
    _first_reply: anyio.Event = field(default_factory=anyio.Event)

    def __str__(self) -> str:
        return f"{self.name} at {self.address}" if self.address else self.name

    async def offers(self, tool: ToolInfo) -> bool:
        """Whether the tool is worth sending. Other samples give the first a moment to find out."""
        self._first_item = self._first_item or current_item()
        if self._first_item != current_item():
            with anyio.move_on_after(5):
                await self._first_reply.wait()
            self._first_reply.set()
        hopeless = self.takes_tools is False or self.refused_tools[tool.name] >= PATTERN
        return tool.name in self.accepted_tools or not hopeless

    def outage(self, fault: Fault) -> Outage:
        fix = "Mend that, or wait" if fault.may_pass else "Check the model's name, key and address"
        return Outage(f"{self} failed: {str(fault).rstrip('.')}. {fix}, and run again.", fault)

    async def attempt(
        self,
        send: Send,
        messages: list[ChatMessage],
        tools: list[ToolInfo],
        choice: ToolChoice,
        config: GenerateConfig,
    ) -> ModelOutput | tuple[ModelOutput, ModelCall]:
        plain = config.model_copy(update={"logprobs": None, "top_logprobs": None})
        config = plain if self.takes_logprobs is False else config
        attempt = await self._send(send, messages, tools, choice, config)
        if config.logprobs and attempt.fault is None:
            self.takes_logprobs = True
        elif config.logprobs and (refusal := attempt.fault) and refusal.may_be_about_logprobs:
            config, attempt = plain, await self._send(send, messages, tools, choice, plain)
            if attempt.fault is None and self.takes_logprobs is None:
                self.takes_logprobs = False
                logger.warning(f"{self} gives no token probabilities, so none are asked: {refusal}")
        output, fault, item = attempt.result, attempt.fault, current_item()
        self.retrying.pop(item, None)
        if fault is not None:
            output = await self._judge(send, fault, tools, config) or output
            if isinstance(output, Exception):
                self.retrying[item] = fault
                if (fault.may_pass or not fault.status) and fault.status not in self._said:
                    self._said.add(fault.status)
                    logger.warning(f"A call to {self} failed: {fault}")
                raise output
        elif isinstance(output, ModelOutput) and output.stop_reason != "model_length":
            output = mended(output, messages, tools, config)
            # A server may call for months, and a few answers show as well that the set-up works.
            if len(self.answered_items) < MOST_REMEMBERED:
                self.answered_items.add(item)
            if tools:
                self.takes_tools = True
                self.accepted_tools.update(tool.name for tool in tools)
                self._first_reply.set()
        assert isinstance(output, ModelOutput)
        return (output, attempt.call) if attempt.call else output

    async def _judge(
        self, send: Send, fault: Fault, tools: list[ToolInfo], config: GenerateConfig
    ) -> ModelOutput | None:
        """The result that a fault stands for, or None if it is an outage."""
        if fault.is_full_context:
            return ModelOutput.from_content(self.name, "", "model_length", error=fault.reason)
        if not fault.is_block:
            if tools and await self._is_about_tool(send, fault, config):
                self.refused_tools.update(tool.name for tool in tools)
                raise ToolRefusal(f"{self} did not take a tool: {fault}")
            if fault.status not in REJECTIONS:
                return None
            if trial := await self._trial(send, config):
                if trial.status in REJECTIONS:
                    raise self._broken("even a trivial request", trial)
                # The trial settles nothing, so both are made again.
                raise BadReply(f"{fault}, and then {trial}")
        await self._reject(fault)
        return ModelOutput.from_content(self.name, "", "content_filter", error=str(fault))

    async def _is_about_tool(self, send: Send, fault: Fault, config: GenerateConfig) -> bool:
        """Refusals come in any words and with any status, so trial calls decide."""
        about = fault.status != 429 and bool(ABOUT_TOOLS.search(fault.reason))
        if fault.status in (401, 402, 429) or not (fault.status or about):
            return False
        trials = self._tool_trials
        async with self._trial_lock:
            if self.takes_tools is None and self._tool_trials == trials:
                if await self._trial(send, config, TRIAL_TOOL) is None:
                    self.takes_tools = True
                elif await self._trial(send, config) is None:
                    # The server may only now have come back.
                    again = await self._trial(send, config, TRIAL_TOOL)
                    if again and again.status == fault.status:
                        self.takes_tools = False
                        logger.warning(f"{self} takes no tools, so results come as text: {fault}")
                self._tool_trials += 1
                self._first_reply.set()
        return self.takes_tools is False or about or fault.status in REJECTIONS

    async def _reject(self, fault: Fault) -> None:
        """Count an item as blocked, unless every item is."""
        self.rejected_items.add(current_item())
        self._first_reply.set()
        # Rejections come back sooner than answers.
        while self._in_flight and self.answered_items <= self.rejected_items:
            await anyio.sleep(0.02)
        if len(self.rejected_items) >= PATTERN and self.answered_items <= self.rejected_items:
            raise self._broken("every item so far", fault)

    def _broken(self, what: str, fault: Fault) -> Outage:
        fix = "Check the run's settings, and the server's"
        return Outage(f"{BROKEN}: {self} rejects {what}, with {fault}. {fix}.", fault)

    async def _trial(
        self, send: Send, config: GenerateConfig, tool: ToolInfo | None = None
    ) -> Fault | None:
        """A trivial request with the run's settings, which is neither logged nor counted."""
        messages: list[ChatMessage] = [ChatMessageUser(content=TRIAL_PROMPT)]
        tools, now = [tool] if tool else [], config.model_copy(update={"batch": None})
        return (await self._send(send, messages, tools, "any" if tool else "none", now)).fault

    async def _send(
        self,
        send: Send,
        messages: list[ChatMessage],
        tools: list[ToolInfo],
        choice: ToolChoice,
        config: GenerateConfig,
    ) -> Attempt:
        local = self.name.startswith("hf/")
        if local and config.temperature == 0:
            # transformers refuses to sample at 0. Keeping only the likeliest token is the same.
            config = config.model_copy(update={"temperature": 1.0, "top_k": 1})
        # Inspect checks `timeout` only between retries.
        default = None if local or config.batch or config.attempt_timeout else DEFAULT_TIMEOUT
        patience = config.timeout or default
        silence = f"no answer in {patience} seconds (--timeout sets that limit)"
        attempt = Attempt(TimeoutError(silence))
        self._in_flight += 1
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._show_wait, time.monotonic())
                try:
                    with anyio.move_on_after(patience):
                        sent = await send(messages, tools, choice, config)
                        attempt = Attempt(*sent) if isinstance(sent, tuple) else Attempt(sent)
                except Exception as error:
                    attempt = Attempt(error)
                group.cancel_scope.cancel()
        finally:
            self._in_flight -= 1
        if isinstance(attempt.result, ModelOutput):
            if not attempt.result.choices:
                return Attempt(BadReply(f"the reply has no choices. {attempt.result.error or ''}"))
            self.last_answer, self._notices = time.monotonic(), 0
        return attempt

    async def _show_wait(self, start: float) -> None:
        """Say so while the back end answers nobody, at doubling intervals."""
        while True:
            await anyio.sleep(FIRST_NOTICE / 10)
            silent = time.monotonic() - max(start, self.last_answer)
            if silent >= FIRST_NOTICE * 2**self._notices:
                self._notices += 1
                logger.warning(f"Still waiting for {self}: no answer in {silent:.0f} seconds.")


def guard(model: Model) -> Model:
    """Send all of this model's requests through its `BackEnd`, whichever solver makes them."""
    intercept(model.api, lambda *request: back_end_of(model).attempt(*request))
    return model


def back_end_of(model: Model) -> BackEnd:
    """Each run starts afresh: in a notebook, the server may have been mended since the last."""
    known = _back_ends.get({})
    _back_ends.set(known)
    # One arm's answers must not hide that another's settings are rejected for every item.
    key = str(model), model.api.base_url, current_arm()
    if key not in known:
        client = getattr(model.api, "client", None)
        url = urlsplit(str(model.api.base_url or getattr(client, "base_url", "")))
        # Errors get published with their logs, and an address can hold a password or a key.
        public = url._replace(netloc=url.netloc.rpartition("@")[2], query="", fragment="")
        known[key] = BackEnd(str(model), public.geturl())
    return known[key]
