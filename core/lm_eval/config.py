"""The settings of a task's YAML, in lm-evaluation-harness's format. Others are refused by name."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    StrictInt,
    model_validator,
)

from timeanchor.lm_eval.matching import Matching, Metric, Pipeline, Strict

Row = dict[str, Any]
# Unquoted, YAML reads yes as a boolean and 10:30 as 630, so a choice must be text.
Choices = str | list[str] | dict[Any, str]
Target = str | StrictInt | list[str | StrictInt]


class Generation(Strict):
    until: Annotated[
        list[str] | None, BeforeValidator(lambda value: [value] if type(value) is str else value)
    ] = None
    max_gen_toks: PositiveInt | None = None
    max_new_tokens: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    do_sample: bool | None = None
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, ge=0, le=1)
    top_k: PositiveInt | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """What the file states, under Inspect's names. All else is left to the run."""
        stated = {
            "max_tokens": self.max_gen_toks or self.max_new_tokens or self.max_tokens,
            "temperature": 0.0 if self.do_sample is False else self.temperature,
            "top_p": self.top_p,
            "top_k": self.top_k,
        }
        return {name: value for name, value in stated.items() if value is not None}


class Wording(Strict):
    """How a row becomes text. Few-shot examples may have wording of their own."""

    doc_to_text: str
    doc_to_choice: Choices | None = None
    doc_to_target: Target
    target_delimiter: str = " "
    fewshot_delimiter: str = "\n\n"


class Fewshot(Strict):
    sampler: Literal["default", "first_n"] = "default"
    split: str | None = None
    samples: list[Row] | None = None
    doc_to_text: str | None = None
    doc_to_choice: Choices | None = None
    doc_to_target: Target | None = None
    target_delimiter: str | None = None
    fewshot_delimiter: str | None = None


class Metadata(Strict):
    """Our own settings, such as the evidence. lm_eval ignores what a task keeps here."""

    model_config = ConfigDict(extra="allow")

    version: Any = None
    doc_to_evidence: str | None = None
    doc_to_drift: str | StrictInt | None = None
    doc_to_question: str | None = None
    doc_to_options: Choices | None = None
    doc_to_type: str | None = None
    doc_to_id: str | None = None
    doc_to_cluster: str | None = None

    @model_validator(mode="after")
    def _no_misspelling(self) -> Self:
        ours = [name for name in Metadata.model_fields if name.startswith("doc_to")]
        for name in self.model_extra or {}:
            if name.lower().startswith("doc"):
                raise ValueError(f"{name} is not known. Choose from {', '.join(ours)}")
        if self.doc_to_evidence is None and (self.doc_to_question or self.doc_to_type):
            raise ValueError("doc_to_question and doc_to_type need doc_to_evidence")
        return self


class TaskConfig(Wording):
    task: str
    dataset_path: str
    dataset_name: str | None = None
    dataset_kwargs: dict[str, Any] = Field(default_factory=dict)
    training_split: str | None = None
    validation_split: str | None = None
    test_split: str | None = None
    fewshot_split: str | None = None
    output_type: Literal["multiple_choice", "generate_until"] = "generate_until"
    description: str = ""
    num_fewshot: NonNegativeInt = 0
    fewshot_config: Fewshot = Fewshot()
    generation_kwargs: Generation = Generation()
    filter_list: list[Pipeline] = Field(default_factory=list)
    metric_list: list[Metric] = Field(default_factory=list)
    repeats: Literal[1] = 1
    metadata: Metadata = Metadata()

    @property
    def multiple_choice(self) -> bool:
        return self.output_type == "multiple_choice"

    @property
    def split(self) -> str:
        """The split that is evaluated."""
        return self.test_split or self.validation_split or ""

    @property
    def example_wording(self) -> Wording:
        names = set(Wording.model_fields)
        own = self.fewshot_config.model_dump(include=names, exclude_none=True)
        return Wording.model_validate(self.model_dump(include=names) | own)

    @property
    def matching(self) -> Matching | None:
        if self.multiple_choice:
            return None
        until = self.generation_kwargs.until
        return Matching(
            until=[self.fewshot_delimiter] if until is None else until,
            pipelines=self.filter_list or [Pipeline(name="none", filter=[])],
            metric=self.metric_list[0] if self.metric_list else Metric(metric="exact_match"),
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The generation settings. Multiple choice has none, as lm_eval ignores them there."""
        return {} if self.multiple_choice else self.generation_kwargs.settings

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.split:
            raise ValueError("test_split is missing. Name the split to evaluate")
        if self.multiple_choice:
            self._check_multiple_choice()
        else:
            self._check_generation()
        return self

    def _check_multiple_choice(self) -> None:
        if self.doc_to_choice is None:
            raise ValueError("doc_to_choice is missing, and multiple_choice needs it")
        if any(step.function != "take_first" for own in self.filter_list for step in own.filter):
            raise ValueError("filter_list is not supported with multiple_choice. Remove it")

    def _check_generation(self) -> None:
        if [entry.metric for entry in self.metric_list] not in ([], ["exact_match"]):
            raise ValueError(
                "metric_list must hold exact_match alone, as output_type is generate_until"
            )
        if len({own.name for own in self.filter_list}) < len(self.filter_list):
            raise ValueError("two entries of filter_list have one name. Change one")
        for name in ("doc_to_evidence", "doc_to_options"):
            if getattr(self.metadata, name) is not None:
                raise ValueError(f"metadata.{name} needs output_type: multiple_choice")
