"""What a failed model call says, whichever client raised it and in whatever words."""

import re
from dataclasses import dataclass

CONTEXT_FULL = re.compile(
    r"exceed\w* .{0,40}(context|max\w* (input|prompt|model|sequence))"
    r"|max(imum)?[ _](context|model|prompt|input)[ _](len|size|window)"
    r"|longer than .{0,30}(context|max)|context.{0,40}(overflow|exceeded)|overflow.{0,40}context"
    r"|(prompt|input|context) (is |was )?too (long|large)|too many (input |prompt )?tokens"
    r"|range of input length|`inputs` tokens \+|reduce the length of",
    re.I,
)
BLOCKED = re.compile(
    r"content[ _](filter|policy|management|moderation|exists risk)|data_?inspection"
    r"|(inappropriate|unsafe|sensitive|prohibited|harmful)[ _](content|words|information)"
    r"|flagged|safety (system|filter|polic|settings)|guardrail|敏感|不安全",
    re.I,
)
ABOUT_TOOLS = re.compile(r"\btool|function.?call|failed to parse", re.I)
# A request's content can earn these. Any other status is about the server, the key or the address.
REJECTIONS = (400, 403, 413, 422, 451)
MARKUP = re.compile(r"<(style|script)\b.*?</\1>|</?[a-z!][^<>]*>|\[/?(bold|blue)\]", re.I | re.S)
LONGEST_REASON = 400
# Only this code tells an empty account. Google words a limit for each minute as an exceeded quota.
NO_CREDIT = "insufficient_quota"


class BadReply(Exception):
    """A reply with status 200 that reports a failure, or holds nothing. It is worth a retry."""

    status_code = 200


class ToolRefusal(Exception):
    """The request cannot be made with its tool. Without it, it may succeed."""


@dataclass(frozen=True)
class Fault:
    status: int | None
    reason: str
    """The server's own words, with its code for them."""

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        # Google's client calls the status `code`.
        codes = (getattr(error, name, None) for name in ("status_code", "code"))
        status = next((code for code in codes if isinstance(code, int)), None)
        body = getattr(error, "body", None)
        reason = reason_in(body) or str(error) or type(error).__name__
        if status is None and error.__cause__:
            reason = f"{reason} {error.__cause__}"
        if NO_CREDIT in f"{error} {body}" and NO_CREDIT not in brief(reason):
            reason = f"{NO_CREDIT}: {reason}"
        return cls(status, brief(reason))

    @property
    def may_be_about_logprobs(self) -> bool:
        is_unexplained = self.status in REJECTIONS and not (self.is_block or self.is_full_context)
        return is_unexplained or "logprob" in self.reason.lower()

    @property
    def is_full_context(self) -> bool:
        # A limit on tokens a minute is put in the same words.
        return self.status not in (None, 429) and bool(CONTEXT_FULL.search(self.reason))

    @property
    def is_block(self) -> bool:
        return self.status not in (None, 401, 429) and bool(BLOCKED.search(self.reason))

    @property
    def may_pass(self) -> bool:
        """Whether the server is busy or failing, and not turning the request down."""
        status = self.status or 0
        return (status in (200, 408, 429) or status >= 500) and NO_CREDIT not in self.reason

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.reason}" if self.status else self.reason


class Outage(RuntimeError):
    """A back end cannot be used. This fails the log, so that no sample is scored on it."""

    def __init__(self, message: str, fault: Fault | None = None) -> None:
        super().__init__(message)
        self.fault = fault

    def __repr__(self) -> str:
        """Inspect stores this as the log's error."""
        return str(self)


def brief(text: object) -> str:
    """One line, without a proxy's HTML or Inspect's console markup."""
    return " ".join(MARKUP.sub(" ", str(text)[:20_000]).split())[:LONGEST_REASON]


def reason_in(body: object) -> str:
    """The message in an error's body. A gateway puts its provider's under `metadata`."""
    if not isinstance(body, dict):
        return str(body or "")
    if isinstance(body.get("error"), dict):
        return reason_in(body["error"])
    notes = [str(body[key]) for key in ("code", "metadata") if body.get(key)]
    message = str(body.get("message") or body.get("error") or body.get("detail") or body)
    return f"{message} ({'; '.join(notes)})" if notes else message
