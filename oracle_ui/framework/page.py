"""A page: its parameters and controls, the view model that their values give, and how it follows a drag."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from oracle_core.validation import Numbers

from .chart import Chart
from .html import EMPTY_HTML, Html
from .parameters import Parameter, Values


@dataclass(frozen=True)
class KeyResult:
    """The number that answers the page's question. It is set in the largest type, and the lead quotes it."""

    value: str
    label: str  # a few words; plain text or Html
    color: str = "ink"


@dataclass
class ViewModel:
    """Everything that depends on a page's values. If building it raises a `Refusal`, that message is shown instead.

    In a slider frame, None stands for a part that is not computed until the release, and is dimmed until then.
    """

    lead: Html  # one sentence, beside the key result
    charts: dict[str, Callable[[], Chart] | None]  # by tab name; only the selected one is built
    headline: Html | None = EMPTY_HTML  # one row above the chart, such as a formula
    aside: Html | None = EMPTY_HTML  # under the controls
    details: Html | None = EMPTY_HTML  # below the first screen
    client_state: dict[str, Any] = field(default_factory=dict)  # for the page's own script
    _: KW_ONLY
    key_result: KeyResult | None = None


@dataclass(frozen=True)
class VectorizedDrag:
    """`build_view` gets the dragged value as a column of shape (frames, 1), and builds many frames in one call.

    The other two functions get the same values, and return a number or a column.
    """

    build_view: Callable[[Values], ViewModel]
    is_invalid: Callable[[Values], Numbers] | None = None  # the frames for which `build_view` raises a Refusal
    # Milliseconds of CPU for each frame, encoding included. It sizes the batches, and so bounds time and memory.
    estimate_frame_cost: Callable[[Values], Numbers] = lambda values: 0.1
    setup_cost_ms: float = 0  # of each call of `build_view`, whatever the number of frames


@dataclass(frozen=True)
class PerFrameDrag:
    """`build_view` gets scalars, and is called once for each frame."""

    build_view: Callable[[Values], ViewModel]


@dataclass(frozen=True)
class DeferredDrag:
    """The page is dimmed during the drag, and updated on release."""


DragMode = VectorizedDrag | PerFrameDrag | DeferredDrag


@dataclass(frozen=True)
class Button:
    """A control that sets parameters. `changes` holds their values as they are written in a link."""

    label: str
    changes: dict[str, str]
    enabled: bool = True


Control = Parameter | Button | Html


@dataclass(frozen=True)
class More:
    """Controls that are collapsed, unless the link sets one of them."""

    controls: Sequence[Control]


@dataclass(frozen=True)
class CodeExport:
    """The result on the screen as LaTeX and Python, for the Share dialog."""

    latex: str
    python: str
    note: Html = EMPTY_HTML


@dataclass(frozen=True, eq=False, kw_only=True)
class Page:
    path: str
    title: str  # in the navigation
    question: str  # the page's heading
    defaults: dict[Parameter, Any]  # for keys that a link omits. Released links rely on these: never change one.
    get_controls: Callable[[Values], Sequence[Control | More]]
    build_view: Callable[[Values], ViewModel]  # gets scalars
    get_drag_mode: Callable[[Values, str], DragMode]  # for the slider with this key
    render_statement: Callable[[], Html]  # the theorem and its assumptions
    export_code: Callable[[Values], CodeExport]
    # Milliseconds of CPU for an uncached view. The scheduler orders requests by it; it never affects a result.
    estimate_cost: Callable[[Values], float] = lambda values: 5
    initial_values: Values = field(default_factory=dict)  # overrides `defaults` when a link sets no value at all
    get_hidden_keys: Callable[[Values], Collection[str]] = lambda values: ()  # kept out of links and exports
    # The text that the selected chart needs on paper, such as its formulas. A handout does not load `assets`.
    render_handout_text: Callable[[Values], Html] = lambda values: EMPTY_HTML
    assets: tuple[Path, ...] = ()  # the style sheets and scripts to load with the page
    # Returns the page for one session, given that session's storage and any message from the page's script.
    bind_session: Callable[[dict[str, Any], dict[str, Any] | None], "Page"] | None = None

    def get_values(self, **changes: Any) -> Values:
        """Return the values that the page opens with, updated by `changes`."""
        defaults = {parameter.key: value for parameter, value in self.defaults.items()}
        return defaults | self.initial_values | changes

    def format_values(self, values: Values) -> dict[str, str]:
        """Return each of the page's values as it is written in a link."""
        return {parameter.key: parameter.format_value(values[parameter.key]) for parameter in self.defaults}

    @cached_property
    def initial_query(self) -> dict[str, str]:
        """The values that the page opens with, as they are written in a link."""
        return self.format_values(self.get_values())

    @cached_property
    def navigation_keys(self) -> set[str]:
        return {parameter.key for parameter in self.defaults if parameter.is_navigation}

    def iter_controls(self, values: Values) -> Iterator[Control]:
        """Yield every control, collapsed or not."""
        for item in self.get_controls(values):
            yield from item.controls if isinstance(item, More) else [item]

    def list_controlled_parameters(self, values: Values) -> list[Parameter]:
        """Return the parameters that the controls set, in the controls' order."""
        by_key = {parameter.key: parameter for parameter in self.defaults}
        controls = list(self.iter_controls(values))
        by_key |= {control.key: control for control in controls if isinstance(control, Parameter)}
        keys = dict.fromkeys(key for control in controls for key in get_control_keys(control))
        return [by_key[key] for key in keys if key in by_key]


@dataclass(frozen=True)
class Preset:
    """A page at one setting."""

    path: str
    values: Values = field(default_factory=dict)  # those that differ from the values that the page opens with
    chart: int = 1


def get_control_keys(control: Control) -> Collection[str]:
    """Return the keys of the parameters that `control` sets."""
    if isinstance(control, Parameter):
        return [control.key]
    return control.changes.keys() if isinstance(control, Button) else ()


def get_asset_url(file: Path) -> str:
    """Return the URL of a page's script or style sheet, relative to the frontend's root."""
    return f"views/{file.parent.name}/{file.name}"
