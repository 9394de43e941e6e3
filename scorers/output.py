"""Which text of a model's output may be read for an answer."""

from inspect_ai.model import ContentReasoning, ModelOutput

from timeanchor.scorers.reply import finished_part


def model_text(output: ModelOutput) -> str:
    """All that the model wrote. On a full context or a block, the text is the server's."""
    if not output.choices or output.stop_reason in ("model_length", "content_filter"):
        return ""
    return output.completion


def final_reply(output: ModelOutput) -> str:
    """The text to read a final answer from, or "" if there is none.

    A reply that met the token limit may be reasoning with no opening tag, so an answer in it
    counts only if it is complete and the reasoning visibly ended before it.
    """
    text = model_text(output)
    if text and output.stop_reason == "max_tokens":
        return finished_part(text, _reasoned_apart(output))
    return text


def _reasoned_apart(output: ModelOutput) -> bool:
    # An empty field, or a copy of the reply, does not show that the two were told apart.
    return any(
        part.redacted
        or (part.reasoning or part.summary or "").strip() not in ("", output.completion.strip())
        for part in output.message.content
        if isinstance(part, ContentReasoning)
    )
