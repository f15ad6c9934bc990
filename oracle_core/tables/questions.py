"""`Question`, a refusal that an option resolves, and the answers that several checks offer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..validation import Refusal

MAX_ANSWERS = 12
LEFT_OUT_NOTE = "Column “{:.60}” was left out: {}."
# For each option that lists names: the options from which an answer removes those names.
_CONFLICTING_OPTIONS = {"leave_out": ("keep", "models"), "keep": ("leave_out",), "missing_values": ()}


@dataclass(frozen=True)
class Answer:
    label: str  # the text of a button
    options: dict[str, Any]  # the keyword arguments that the answer sets

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Merge this answer into `options`. `leave_out`, `keep`, `missing_values` and `where` are extended."""
        merged = {**options, **self.options}
        for option, conflicting_options in _CONFLICTING_OPTIONS.items():
            if added := self.options.get(option):
                merged[option] = list(dict.fromkeys([*parse_names(option, options.get(option)), *added]))
                for other in filter(merged.get, conflicting_options):
                    merged[other] = [name for name in parse_names(other, merged[other]) if name not in added]
        if self.options.get("where"):
            merged["where"] = {**(options.get("where") or {}), **self.options["where"]}
        return merged

    def __str__(self) -> str:
        arguments = ", ".join(f"{option}={value!r}" for option, value in self.options.items())
        if "truth" in self.options:  # this answer requires another reader
            arguments = f"read_predictions(..., {arguments}, loss=...)"
        return f"{self.label}: {arguments}"


class Question(Refusal):
    """The table can be read in more than one way. A page shows `text` and `answers`; `str()` lists the options."""

    def __init__(self, text: str, *answers: Answer) -> None:
        super().__init__(text, *answers)
        self.text, self.answers = text, answers

    def __str__(self) -> str:
        return "\n  ".join([self.text, *map(str, self.answers)])


def offer_leave_out(*names: str) -> Answer:
    return Answer(f"Leave out {quote_names(names, 3)}", {"leave_out": list(names)})


def offer_groups(name: str) -> Answer:
    return Answer(f"Average the rows of each {quote(name)}", {"group_column": name})


def offer_names(option: str, names: Iterable[str]) -> list[Answer]:
    return [Answer(quote(name), {option: name}) for name in names]


def offer_filters(name: str, labels: list[str], **options: Any) -> list[Answer]:
    values = labels[:MAX_ANSWERS]
    return [Answer(f"Use only the rows with {quote(value)}", {"where": {name: value}, **options}) for value in values]


def parse_names(option: str, value: Any) -> list[str]:
    """Normalize the value of `option` (None, a string or an iterable of strings) to a list."""
    is_single = isinstance(value, str) or not isinstance(value, Iterable)
    names = [] if value is None else [value] if is_single else list(value)
    if not all(isinstance(name, str) for name in names):
        raise Refusal(f"{option} must be a name or a list of names, not {value!r:.60}.")
    return names


def quote(text: str) -> str:
    return f"“{text[:60]}”"


def quote_names(names: Sequence[str], max_count: int = 12) -> str:
    listed = ", ".join(map(quote, names[:max_count]))
    return listed if len(names) <= max_count else f"{listed} and {len(names) - max_count:,} more"
