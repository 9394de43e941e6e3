"""Mending a model's output, so that nothing later has to know which back end wrote it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from inspect_ai.model import ChatMessage, GenerateConfig, ModelOutput, ModelUsage
from inspect_ai.tool import ToolInfo

from timeanchor.scorers.trace import ESTIMATED

# Names, dates and ids take more tokens than prose does.
CHARACTERS_IN_A_TOKEN = 3.2
# Half of an emoji, where a token ended inside it. It cannot be sent or stored as UTF-8.
SURROGATE = re.compile("[\ud800-\udfff]")


def mended(
    output: ModelOutput,
    sent: Sequence[ChatMessage],
    tools: Sequence[ToolInfo],
    config: GenerateConfig,
) -> ModelOutput:
    written = output.message.model_dump(include={"content", "tool_calls"}, exclude_none=True)
    text = json.dumps(written, ensure_ascii=False, default=str)
    if SURROGATE.search(text):
        output = ModelOutput.model_validate(encodable(output.model_dump()))
    choice, usage = output.choices[0], output.usage
    if is_refusal(output):
        choice.stop_reason = "content_filter"
    # Inspect's `hf` provider gives no stop reason, so its token count has to tell.
    if choice.stop_reason == "unknown" and usage and config.max_tokens:
        choice.stop_reason = "max_tokens" if usage.output_tokens >= config.max_tokens else "unknown"
    if not (usage and usage.total_tokens):
        read = "".join([*(m.text for m in sent), *(tool.model_dump_json() for tool in tools)])
        tokens_in, tokens_out = (round(len(own) / CHARACTERS_IN_A_TOKEN) for own in (read, text))
        output.usage = ModelUsage(
            input_tokens=tokens_in, output_tokens=tokens_out, total_tokens=tokens_in + tokens_out
        )
        output.metadata = {**(output.metadata or {}), ESTIMATED: True}
    return output


def is_refusal(output: ModelOutput) -> bool:
    """Whether the provider withheld the reply. A model that declines in prose has answered."""
    if not output.choices:
        return False
    marked = any(getattr(part, "refusal", False) for part in output.message.content_list)
    details = output.choices[0].stop_details
    refused = details is not None and details.type == "refusal"
    return marked or refused or output.stop_reason == "content_filter"


def encodable(value: Any) -> Any:
    """`value` with each lone surrogate in its texts replaced."""
    if isinstance(value, dict):
        return {encodable(key): encodable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [encodable(inner) for inner in value]
    return SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value
