"""The URL holds the state: this parses a page's values from the query string, and applies edits to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from oracle_core import Refusal
from oracle_ui.framework.page import Page
from oracle_ui.framework.parameters import (
    RANDOM_SEED,
    Choice,
    Parameter,
    PartialParseError,
    Seed,
    Switch,
    Values,
    draw_seed,
)
from oracle_ui.framework.site import Site

from . import links
from .links import HIDDEN_VALUES_KEY, Query

# Every page has these. A link that sets only these still opens on the page's initial values.
PRESENT = Switch("present", "", "Present")
CHART = Choice("chart", "", "Chart", {str(number): str(number) for number in range(1, 7)})
DISPLAY_DEFAULTS: dict[Parameter, Any] = {PRESENT: False, CHART: "1"}
LESSON_KEYS = ("lesson", "at")
DEVICE_SEED_KEY = "device"  # the value that "random" stands for; it is sticky, so a lesson's steps share one sample
_STICKY_KEYS = (PRESENT.key, "embed", DEVICE_SEED_KEY, *LESSON_KEYS)
_RESERVED_KEYS = {CHART.key, "embed_options", HIDDEN_VALUES_KEY, *_STICKY_KEYS}
MAX_VALUE_LENGTH = 20_000


@dataclass(frozen=True)
class ValidationError:
    """A rejected edit."""

    text: str
    reason: str


@dataclass(frozen=True)
class UrlState:
    site: Site
    page: Page
    query: Query  # the valid part of the link, including other pages' values
    values: Values
    is_initial: bool  # the link sets none of this page's values
    warnings: list[str]  # plain text, one for each invalid part of the link

    @classmethod
    def parse_query(cls, site: Site, page: Page, query_string: str) -> "UrlState":
        defaults = page.defaults | DISPLAY_DEFAULTS
        query, warnings = links.parse_query(query_string, site.keys | _RESERVED_KEYS, list(defaults))
        try:
            query |= _get_hidden_values(page, query)
        except Refusal as refusal:
            del query[HIDDEN_VALUES_KEY]
            warnings.append(f"The link’s hidden values were not used: {refusal}.")
        _resolve_random_seeds(site, query)
        is_initial = not any(parameter.key in query for parameter in page.defaults)
        values = {parameter.key: default for parameter, default in defaults.items()}
        if is_initial:
            values |= page.initial_values
        refusals = {
            parameter: _load_value(parameter, query, values) for parameter in defaults if parameter.key in query
        }
        hidden_keys = page.get_hidden_keys(values)
        warnings += [
            _format_warning(parameter, refusal, values, parameter.key in hidden_keys)
            for parameter, refusal in refusals.items()
            if refusal
        ]
        values = {parameter.key: parameter.complete_value(values[parameter.key], values) for parameter in defaults}
        return cls(site, page, query, values, is_initial, warnings)

    def apply_edits(self, edits: Mapping[str, str]) -> tuple["UrlState", dict[str, ValidationError]]:
        """Return the state after the valid `edits`, and an error for each of the others."""
        accepted: Query = {}
        errors = {}
        for parameter in self.page.defaults | DISPLAY_DEFAULTS:
            if parameter.key not in edits:
                continue
            text = edits[parameter.key]
            try:
                accepted[parameter.key] = parameter.format_value(_parse_value(parameter, text))
            except Refusal as refusal:
                errors[parameter.key] = ValidationError(text, str(refusal))
            else:
                accepted = (parameter.resets if isinstance(parameter, Choice) else {}) | accepted
        is_display_only = accepted.keys() <= {parameter.key for parameter in DISPLAY_DEFAULTS}
        current = {} if self.is_initial and is_display_only else self.page_query
        query = _remove_hidden_values(self.page, self.query) | current | accepted
        for parameter, default in DISPLAY_DEFAULTS.items():
            if query.get(parameter.key) == parameter.format_value(default):
                del query[parameter.key]
        return UrlState.parse_query(self.site, self.page, links.encode_query(query)), errors

    @cached_property
    def page_query(self) -> Query:
        """The page's values, as they are written in a link."""
        return self.page.format_values(self.values)

    @property
    def formatted_values(self) -> Query:
        """`page_query` and the display parameters."""
        display = {parameter.key: parameter.format_value(self.values[parameter.key]) for parameter in DISPLAY_DEFAULTS}
        return self.page_query | display

    @property
    def query_string(self) -> str:
        """The query string for the address bar."""
        return links.encode_query(self._hide_values(self.query))

    @property
    def sticky_query(self) -> Query:
        """The values that are added to any followed link that does not name them."""
        query = self.query | self.page_query
        return {key: query[key] for key in (*_STICKY_KEYS, *self.site.sticky_keys) if query.get(key)}

    def estimate_cost(self) -> float:
        """Return the milliseconds of CPU for this state's view."""
        try:
            return self.page.estimate_cost(self.values)
        except Refusal:  # the view is refused too, which costs nothing
            return 0

    def select_chart(self, number: int) -> "UrlState":
        return replace(self, values=self.values | {CHART.key: str(number)})

    def build_link(self, **overrides: str) -> str:
        """Return the link that reopens this view, with every value explicit."""
        chart = {CHART.key: self.query[CHART.key]} if CHART.key in self.query else {}
        return links.build_link(self.page.path, self._hide_values(self.page_query) | chart | overrides)

    def build_link_to(self, other: Page) -> str:
        """Return the navigation link to `other`. Once any value is set, it carries all of this page's values."""
        if not self._carried_query:
            return other.path
        initial = {key: other.initial_query[key] for key in other.initial_values if key not in self._carried_query}
        return f"{other.path}?" + "&".join(filter(None, [links.encode_query(initial), self._carried_query_string]))

    @cached_property
    def _carried_query(self) -> Query:
        carried = {key: text for key, text in self.query.items() if key in self.site.keys or key == HIDDEN_VALUES_KEY}
        return carried and self._hide_values(carried | self.page_query)

    @cached_property
    def _carried_query_string(self) -> str:
        return links.encode_query(self._carried_query)

    def _hide_values(self, query: Query) -> Query:
        """Return `query` with the page's hidden values moved into the `HIDDEN_VALUES_KEY` token."""
        hidden = {key: self.page_query[key] for key in sorted(self.page.get_hidden_keys(self.values))}
        if not hidden:
            return query
        visible = {key: text for key, text in query.items() if key not in hidden}
        token = links.encode_hidden_values(_decode_token(query) | {self.page.path: hidden})
        return visible | {HIDDEN_VALUES_KEY: token}


def _resolve_random_seeds(site: Site, query: Query) -> None:
    """Replace each seed that is "random" by the device's seed, which is drawn if `query` has none."""
    for parameter in site.parameters:
        if isinstance(parameter, Seed) and query.get(parameter.key, "").lower() == RANDOM_SEED:
            if not query.get(DEVICE_SEED_KEY, "").isdecimal():
                query[DEVICE_SEED_KEY] = str(draw_seed())
            query[parameter.key] = query[DEVICE_SEED_KEY]


def _load_value(parameter: Parameter, query: Query, values: Values) -> Refusal | None:
    """Parse the parameter's text into `values`. If it is invalid, remove it from `query` and return the refusal."""
    key = parameter.key
    try:
        values[key] = _parse_value(parameter, query[key])
    except PartialParseError as refusal:
        values[key] = refusal.value
        query[key] = parameter.format_value(refusal.value)
        return refusal
    except Refusal as refusal:
        del query[key]
        return refusal
    return None


def _format_warning(parameter: Parameter, refusal: Refusal, values: Values, is_hidden: bool) -> str:
    key = parameter.key
    if isinstance(refusal, PartialParseError):
        return f"Part of the link’s {key} was not used: {refusal}."
    if is_hidden:
        return f"The link’s {key} was not used: {refusal}."
    shown = parameter.format_value(values[key])[:20] or "none"
    return f"The link’s {key} was not used: {refusal}. Showing {key} = {shown}."


def _parse_value(parameter: Parameter, text: str) -> Any:
    if len(text) > MAX_VALUE_LENGTH:
        raise Refusal(f"it is longer than {MAX_VALUE_LENGTH:,} characters")
    return parameter.parse_text(text)


def _decode_token(query: Query) -> dict[str, Query]:
    return links.decode_hidden_values(query.get(HIDDEN_VALUES_KEY, ""))


def _get_hidden_values(page: Page, query: Query) -> Query:
    page_keys = {parameter.key for parameter in page.defaults}
    return {key: text for key, text in _decode_token(query).get(page.path, {}).items() if key in page_keys}


def _remove_hidden_values(page: Page, query: Query) -> Query:
    """Remove this page's entry from the token, which would override an edit. `_hide_values` writes it again."""
    other_entries = {path: hidden for path, hidden in _decode_token(query).items() if path != page.path}
    return query | {HIDDEN_VALUES_KEY: links.encode_hidden_values(other_entries)}
