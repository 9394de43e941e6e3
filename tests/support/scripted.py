"""A scripted model. It proves wiring and cost, never accuracy."""

import json
import math
import re
from dataclasses import dataclass, field

import anyio
from inspect_ai.model import (
    Logprob,
    Logprobs,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    get_model,
    modelapi,
)
from inspect_ai.tool import ToolCall

FACT = {"subject": "Avalon", "relation": "head of government", "object": "Bea Brook"}
CONFLICT = {
    "type": "time_span_mismatch",
    **FACT,
    "external": {"fact_ids": ["E1"], "years": {"start": 1941, "end": 1949}},
    "internal": {"fact_ids": ["I1"], "years": {"start": 1961, "end": 1969}},
    "affects_time_anchor": True,
    "affects_option_ranking": True,
    "severity": 0.9,
}
RESULTS = {
    "reply": {"text": "OK"},
    "submit_timeline": {
        "state_name": "Remembered premiers",
        "timeline": [
            {"holder": "Bea Brook", "start_year": 1961, "end_year": 1969},
            {"holder": "Remembered Only", "start_year": 1969, "end_year": None},
        ],
    },
    "submit_steps": {
        "steps": [{"step_id": n, "description": f"Retrieve detail {n}."} for n in (1, 2, 3)]
    },
    "submit_knowledge": {"knowledge": "I recall the sixties."},
    "submit_option": {"option": "B"},
    "submit_finding": {
        "facts": [{**FACT, "years": {"start": 1941, "end": 1949}}],
        "result": "She began in the forties.",
    },
    "submit_audit": {
        "external_facts": [{**FACT, "years": {"start": 1941, "end": 1949}, "id": "E1"}],
        "internal_facts": [{**FACT, "years": {"start": 1961, "end": 1969}, "id": "I1"}],
        "conflicts": [CONFLICT],
        "consistent": False,
    },
    "submit_merged_conflicts": {"conflicts": [{**CONFLICT, "summary": "Her term is disputed."}]},
}
FINAL = "<t>Memory and evidence differ.</t><k>Memory supports it.</k><a>A</a>"
# In text mode an agent is known by a key that only its outline has.
OUTLINE_KEYS = {
    '"summary": <': "submit_merged_conflicts",
    '"consistent": <': "submit_audit",
    '"result": <': "submit_finding",
    '"state_name": <': "submit_timeline",
    '"step_id": <': "submit_steps",
    '"knowledge": <': "submit_knowledge",
    '"option": <': "submit_option",
}


@dataclass
class Request:
    messages: list[str]
    tool: str | None
    round_trip: int = 0
    temperature: float | None = None
    model: str | None = None
    body: dict | None = None
    schema: dict | None = None

    @property
    def text(self):
        return "\n".join(self.messages)

    @property
    def agent(self):
        outlined = (name for key, name in OUTLINE_KEYS.items() if key in self.messages[0])
        return self.tool or next(outlined, "answer")


@dataclass
class Cut:
    """A reply that ran into the token limit."""

    reply: str | dict
    stop_reason: str = "max_tokens"


@dataclass
class Unsure:
    """A reply with probabilities. Each word is a token, and is certain unless `chances` has it."""

    reply: str
    chances: dict

    def logprobs(self):
        tokens = re.findall(r"\W*\w+|\W+", self.reply)
        chances = (self.chances.get(re.sub(r"\W", "", token), 1) for token in tokens)
        given = (
            Logprob(token=t, logprob=math.log(p)) for t, p in zip(tokens, chances, strict=True)
        )
        return Logprobs(content=list(given))


def well_behaved(request):
    """A dict calls the tool, a list of dicts calls it repeatedly, and a string is text."""
    if request.agent == "answer":
        return FINAL
    return RESULTS[request.agent] if request.tool else json.dumps(RESULTS[request.agent])


def except_for(**replies):
    return lambda request: replies.get(request.agent, well_behaved(request))


SCRIPTS = {}


@dataclass
class Script:
    respond: object = well_behaved
    requests: list = field(default_factory=list)
    answered: int = 0

    def model(self, name="model"):
        SCRIPTS[name] = self
        return get_model(f"scripted/{name}", memoize=False)

    def sent_to(self, agent):
        return [request for request in self.requests if request.agent == agent]


@modelapi("scripted")
class ScriptedAPI(ModelAPI):
    def __init__(self, model_name, base_url=None, api_key=None, config=None):
        super().__init__(model_name, base_url, api_key, [], config)
        self.script = SCRIPTS[model_name]

    async def generate(self, input, tools, tool_choice, config):
        texts = [m.error.message if getattr(m, "error", None) else m.text for m in input]
        # A request is one round trip later than the latest one that has been answered.
        request = Request(texts, tools[0].name if tools else None, self.script.answered + 1)
        request.temperature = config.temperature
        request.schema = tools[0].parameters.model_dump(exclude_none=True) if tools else None
        self.script.requests.append(request)
        reply = self.script.respond(request)
        await anyio.sleep(0)
        self.script.answered = max(self.script.answered, request.round_trip)
        cut = reply if isinstance(reply, Cut) else None
        reply = cut.reply if cut else reply
        if isinstance(reply, dict | list):
            output = ModelOutput.from_content("scripted", "", "tool_calls")
            calls = enumerate(reply if isinstance(reply, list) else [reply])
            output.message.tool_calls = [ToolCall(f"call{n}", request.tool, c) for n, c in calls]
        elif isinstance(reply, Unsure):
            output = ModelOutput.from_content("scripted", reply.reply)
            output.choices[0].logprobs = reply.logprobs() if config.logprobs else None
        else:
            output = ModelOutput.from_content("scripted", reply)
        if cut:
            output.choices[0].stop_reason = cut.stop_reason
        output.usage = ModelUsage(input_tokens=10, output_tokens=10, total_tokens=20)
        return output
