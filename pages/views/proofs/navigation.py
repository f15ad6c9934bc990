"""The Back and Next buttons. `data-clicker` lets a presentation clicker, or a lesson's own pair, press them."""

import json

from oracle_ui.framework.html import Html, format_html


def render_navigation(back: dict[str, str], forward: dict[str, str]) -> Html:
    """Return the two buttons. Each argument holds the parameters that its button sets; none disables it."""
    return _render_button("back", "← Back", back) + _render_button("next", "Next →", forward)


def _render_button(direction: str, label: str, changes: dict[str, str]) -> Html:
    return format_html(
        '<button data-clicker="{direction}" data-set="{changes}"{disabled}>{label}</button>',
        direction=direction,
        changes=json.dumps(changes),
        disabled=Html("" if changes else ' aria-disabled="true"'),
        label=label,
    )
