"""The page's parameters. `source` selects the table: the example, an upload, or a sample from Real models."""

from dataclasses import dataclass, field
from typing import Any

from oracle_core import Refusal, validation
from oracle_core.models.dictionary import NOISE, SAMPLE_SIZE, TRAINING_SIZE
from oracle_core.models.families import FAMILIES
from oracle_core.models.population import SHAPES
from oracle_ui.framework.number_format import format_parameter
from oracle_ui.framework.number_parsing import quote_input
from oracle_ui.framework.parameters import Choice, Number, Parameter, Values

_MAX_SAMPLE_MODELS = 200
_SAMPLE_DEFAULTS: dict[Parameter, str] = {  # those of the Real models page
    Number("n", "", "", SAMPLE_SIZE): "30",
    Number("M", "", "", validation.make_integer_domain(1, _MAX_SAMPLE_MODELS)): "10",
    Number("noise", "", "", NOISE): "0.4",
    Number("train", "", "", TRAINING_SIZE): "25",
    Choice("family", "", "", dict.fromkeys(FAMILIES, "")): "polynomials",
    Choice("shape", "", "", dict.fromkeys(SHAPES, "")): "wave",
    Number("seed", "", "", validation.SEED): "265",
    Number("fit_seed", "", "", validation.SEED): "265",
}


@dataclass(frozen=True)
class TableSource:
    kind: str = ""  # "example", "own" or "models"; "" if the link omits it, which shows the example
    sample_query: dict[str, str] = field(default_factory=dict)  # for "models": the values as written in a link

    def parse_sample_values(self) -> Values:
        values = {}
        for parameter in _SAMPLE_DEFAULTS:
            try:
                values[parameter.key] = parameter.parse_text(self.sample_query[parameter.key])
            except Refusal as refusal:
                raise Refusal(f"The link’s {parameter.key} does not fit Real models: {refusal}.") from None
        return values


class SourceParameter(Parameter):
    """Such as own, or models;n:30;M:10."""

    def parse_text(self, text: str) -> TableSource:
        kind, *items = text.split(";")
        if kind not in ("", "example", "own", "models"):
            raise Refusal(f"{quote_input(kind)} is not one of example, own, models")
        return TableSource(kind, {key: value for key, _, value in (item.partition(":") for item in items)})

    def format_value(self, value: TableSource) -> str:
        return ";".join([value.kind, *(f"{key}:{text}" for key, text in value.sample_query.items())])

    def complete_value(self, value: TableSource, values: Values) -> TableSource:
        """Copy a sample's values from the link once, so that a later change of n on another page does not alter it."""
        defaults = _SAMPLE_DEFAULTS if value.kind == "models" else {}
        query = {
            parameter.key: value.sample_query.get(parameter.key) or values[parameter.key][:40] or default
            for parameter, default in defaults.items()
        }
        return TableSource(value.kind, query)


class ForwardedParameter(Parameter):
    """Another page's value. It is passed on unparsed, and only a sample reads it."""

    def parse_text(self, text: str) -> str:
        return text


@dataclass(frozen=True, eq=False)
class TargetExcess(Number):
    """An excess in the units of the loss, or None for "auto"."""

    is_percentage: bool = False  # whether the text box shows 0.01 as 1%

    def parse_text(self, text: str) -> Any:
        return None if text.strip().lower() in ("", "auto") else super().parse_text(text)

    def format_value(self, value: float | None) -> str:
        if value is None:
            return "auto"
        return (
            f"{format_parameter(100 * value)}%"
            if self.is_percentage and 1e-6 <= value <= 1
            else super().format_value(value)
        )


class ModelNumber(Choice):
    """A model's column number, from 1, or a key of `options`. An upload's models are chosen by name, outside links."""

    def parse_text(self, text: str) -> str:
        if text not in self.options and text not in map(str, range(1, _MAX_SAMPLE_MODELS + 1)):
            raise Refusal(f"{quote_input(text)} is not {' or '.join([*self.options, 'a model’s number from 1'])}")
        return text


SOURCE = SourceParameter("source", "", "Table")
TARGET = TargetExcess("goal", "Target", "for the excess", validation.POSITIVE, glossary_key="excess")
PICK = ModelNumber("model", "", "Your pick", {"best": "The winner"})
BASELINE = ModelNumber("baseline", "", "Baseline", {})
FORWARDED_DEFAULTS: dict[Parameter, str] = {ForwardedParameter(item.key, "", ""): "" for item in _SAMPLE_DEFAULTS}
BASELINE_CHART, PROJECTION_CHART = "3", "4"  # values of `chart`
