"""Your data: how far a chosen model may be from the best, certified from the user's own table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from oracle_ui.framework.html import Html, format_html
from oracle_ui.framework.page import Page
from pages.parameters.shared import DELTA

from .parameters import BASELINE, FORWARDED_DEFAULTS, PICK, SOURCE, TARGET, TableSource
from .session_page import SessionPage
from .upload import handle_upload_message

_STORAGE_KEY = "your_data"


def _render_statement() -> Html:
    return format_html(
        "<p>The [[certificate]] holds at any number of rows, for every pick at once, if <b>the rows are "
        "[[iid|i.i.d.]]</b>, <b>the models were fixed before these rows were seen</b> (cross-validation and training "
        "losses do not qualify) and <b>$n$ and $L$ were known beforehand</b>, not read off the table. It compares the "
        "pick with the best of these models, not with the best possible one.</p>"
        "<p>Each [[lead]] says how far behind the pick may be if that rival is the best. The leads are not "
        "simultaneous intervals. Those against a baseline are, if the baseline was chosen beforehand. The rows needed "
        "are a projection: adding rows until the certificate passes is not covered.</p>"
        "<p>The certificate, Hoeffding’s bound, the bound on your pick’s risk and the baseline’s intervals may each "
        r"fail with chance $\delta$, so do not report whichever looks best. The squared-error bound is absent because "
        "it needs $R^*$, and the lowest mean loss may not stand in for that.</p>"
    )


def _bind_session(storage: dict[str, Any], message: dict[str, Any] | None) -> Page:
    if message:
        storage[_STORAGE_KEY] = handle_upload_message(storage.get(_STORAGE_KEY), message)
    return replace(PAGE, **_get_callbacks(SessionPage(storage.get(_STORAGE_KEY))))


def _get_callbacks(page: SessionPage) -> dict[str, Any]:
    names = ("get_controls", "build_view", "get_drag_mode", "export_code", "estimate_cost")
    return {name: getattr(page, name) for name in names}


PAGE = Page(
    path="your_data",
    title="Your data",
    question="How far may my chosen model be from the best?",
    defaults={DELTA: 0.05, PICK: "best", BASELINE: "1", TARGET: None, SOURCE: TableSource(), **FORWARDED_DEFAULTS},
    render_statement=_render_statement,
    assets=(Path(__file__).with_name("your_data.css"), Path(__file__).with_name("your_data.js")),
    bind_session=_bind_session,
    **_get_callbacks(SessionPage(None)),
)
