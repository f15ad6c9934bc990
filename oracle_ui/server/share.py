"""The Share dialog: the link, its QR code, an iframe, LaTeX, Python, and the buttons that export a chart."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from oracle_core import Refusal
from oracle_ui.framework.components import render_notice
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html, join_html
from oracle_ui.framework.parameters import RANDOM_SEED, Seed

from .chart_export import EXPORT_FORMATS
from .messages import Message, get_text_field
from .url_state import LESSON_KEYS, UrlState

PUBLIC_URL_VARIABLE = "ORACLE_BOUNDS_URL"
_MAX_QR_BYTES = 1500  # a phone cannot scan a denser code off a screen


def handle_share(state: UrlState, request: Message) -> Message:
    """Render the dialog. With the field "random_seed", the link gives each device its own sample."""
    base_url = get_public_base_url(request)
    overrides = {key: text for key, text in state.sticky_query.items() if key in LESSON_KEYS}
    seed_option = EMPTY_HTML
    seed = next((item for item in state.page.list_controlled_parameters(state.values) if isinstance(item, Seed)), None)
    if seed:
        is_random = request.get("random_seed") is True
        overrides |= {seed.key: RANDOM_SEED} if is_random else {}
        seed_option = format_html(
            '<label class="switch"><input type="checkbox" data-action="share"{checked}>'
            "Everyone gets their own sample</label>",
            checked=" checked" if is_random else "",
        )
    link = base_url + state.build_link(**overrides)
    iframe = format_html(
        '<iframe src="{link}" title="Oracle Bounds" width="100%" height="720"></iframe>',
        link=base_url + state.build_link(**overrides, embed="true"),
    )
    fields = [
        render_address_notice(base_url),
        seed_option,
        render_copy_field("Link", link),
        render_copy_field("For a course site", iframe),
        _render_exports(state),
    ]
    dialog = format_html(
        '{qr_code}<div class="fields">{fields}</div>', qr_code=render_qr_code(link), fields=join_html(fields)
    )
    return {"slots": {"share": dialog}}


def get_public_base_url(request: Message) -> str:
    """Return the base URL for shared links: the operator's setting, or else the request's "base_url" field."""
    browser_url = get_text_field(request, "base_url", 2000).removesuffix("~/+/")  # Community Cloud's iframe path
    return (os.environ.get(PUBLIC_URL_VARIABLE) or browser_url).rstrip("/") + "/"


def render_copy_field(name: str, text: str, rows: int = 2) -> Html:
    """Return `text` in a read-only box with a Copy button. Markup in `text` is shown as source."""
    if not text:
        return EMPTY_HTML
    return format_html(
        '<div class="field"><b>{name}</b><button data-action="copy" aria-label="Copy: {name}">Copy</button>'
        '<textarea readonly rows="{rows}" aria-label="{name}">{text}</textarea></div>',
        name=name,
        rows=rows,
        text=str(text),
    )


def render_qr_code(link: str) -> Html:
    if len(link.encode()) > _MAX_QR_BYTES:
        return Html('<p class="no-qr">This link is too long for a QR code.</p>')
    import segno  # imported on first use, to shorten the start

    svg = Html(segno.make_qr(link, error="L").svg_inline(omitsize=True, light="#fff"))
    return format_html('<div class="qr" role="img" aria-label="QR code of the link">{svg}</div>', svg=svg)


def render_address_notice(base_url: str) -> Html:
    """Return a warning if other people cannot open links that start with `base_url`."""
    hostname = _parse_web_hostname(base_url)
    if not hostname:
        return render_notice(f"This is not a web address. {PUBLIC_URL_VARIABLE} must start with https:// or http://.")
    if _is_loopback(hostname):
        return render_notice(
            "Students cannot open this link: it points at this computer. Put the address of a hosted copy in its "
            f"place, or start the app with {PUBLIC_URL_VARIABLE} set to that address."
        )
    return EMPTY_HTML


def _render_exports(state: UrlState) -> Html:
    try:
        code = state.page.export_code(state.values)
        chart_names = list(state.page.build_view(state.values).charts)
    except Refusal:  # a setting without a result still has a link
        return EMPTY_HTML
    note = format_html("<p>{note}</p>", note=code.note) if code.note else EMPTY_HTML
    buttons = join_html(_render_export_buttons(name, number) for number, name in enumerate(chart_names, 1))
    return note + render_copy_field("LaTeX", code.latex) + render_copy_field("Python", code.python, rows=4) + buttons


def _render_export_buttons(chart_name: str, number: int) -> Html:
    buttons = join_html(
        format_html(
            '<button data-action="export" data-format="{extension}" data-chart="{number}" '
            'aria-label="Chart {number} as {label}">{label}</button>',
            extension=extension,
            number=number,
            label=extension.upper(),
        )
        for extension in EXPORT_FORMATS
    )
    return format_html(
        '<div class="exports"><span>Chart: {name}</span>{buttons}</div>', name=chart_name, buttons=buttons
    )


def _parse_web_hostname(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") else None


def _is_loopback(hostname: str) -> bool:
    try:
        address = ip_address(hostname)
    except ValueError:
        return hostname.split(".")[-1] == "localhost"
    return address.is_loopback or address.is_unspecified
