"""The page for one session: the example, a sample from Real models, or the session's upload at its current stage."""

import json
from dataclasses import dataclass, replace

from oracle_core import Refusal
from oracle_core.tables import MAX_BYTES, MAX_MODELS
from oracle_ui.framework.components import render_button
from oracle_ui.framework.html import EMPTY_HTML, Html, format_html
from oracle_ui.framework.page import CodeExport, Control, DeferredDrag, DragMode, More, ViewModel
from oracle_ui.framework.parameters import Choice, Values
from pages.parameters.shared import DELTA

from .analysis import LossAnalysis
from .code_export import build_code_export
from .cost import choose_drag_mode, estimate_view_cost
from .dataset import Dataset, build_sample, load_example
from .form import render_file_buttons, render_form
from .parameters import BASELINE, BASELINE_CHART, PICK, PROJECTION_CHART, TARGET
from .result import build_result_view
from .upload import Upload
from .widgets import (
    render_action,
    render_choice,
    render_menu,
    render_name,
    render_notes,
    render_problem,
    render_row,
    shorten_text,
)

_ANSWER_KEYS: dict[Choice, str] = {PICK: "pick", BASELINE: "baseline"}
_PRIVACY_NOTE = Html(
    '<p class="privacy"><span class="if-local">Your files are read in this browser, and never leave this device.</span>'
    '<span class="if-remote">Your files stay in the memory of this app’s server, for you alone, until idle for five '
    "minutes. They are never written to disk.</span></p>"
)


@dataclass(frozen=True)
class SessionPage:
    """The callbacks of `Page`. They only read the upload: `handle_upload_message` does the parsing."""

    upload: Upload | None

    def build_view(self, values: Values) -> ViewModel:
        kind = values["source"].kind
        try:
            dataset = self._find_dataset(values)
        except Refusal as refusal:
            details = render_problem(str(refusal), _render_example_button()) + _render_invitation()
            view = ViewModel(Html("This sample cannot be drawn."), {}, details=details)
        else:
            view = self._build_result_view(dataset, values) if dataset else self._build_upload_view()
        view.client_state |= {"source": kind, "max_bytes": MAX_BYTES, "max_file_count": MAX_MODELS}
        if self.upload:  # as ASCII, which cannot contain the markers of slider frames
            view.client_state |= {"upload_id": self.upload.id, "answers": json.dumps(self.upload.answers)}
        return view

    def get_controls(self, values: Values) -> list[Control | More]:
        try:
            dataset = self._find_dataset(values)
        except Refusal:  # the view shows it
            dataset = None
        if not dataset or len(dataset.model_names) == 1:
            return [DELTA]
        controls: list[Control | More] = [DELTA, self._get_model_control(PICK, dataset, values)]
        target, chart_number = replace(TARGET, is_percentage=dataset.is_percentage), values.get("chart", "1")
        if chart_number == BASELINE_CHART:
            controls.append(self._get_model_control(BASELINE, dataset, values))
        return [*controls, target if chart_number >= PROJECTION_CHART else More([target])]

    def estimate_cost(self, values: Values) -> float:
        dataset = self._find_dataset(values)
        return estimate_view_cost(dataset, values["chart"]) if dataset else 5

    def get_drag_mode(self, values: Values, key: str) -> DragMode:
        try:
            dataset = self._find_dataset(values)
        except Refusal:
            dataset = None
        return choose_drag_mode(dataset, values["chart"], self.build_view) if dataset else DeferredDrag()

    def export_code(self, values: Values) -> CodeExport:
        dataset, note = self._find_dataset(values), EMPTY_HTML
        if not dataset:
            raise Refusal("There is no result yet.")
        if self.upload and values["source"].kind == "own":
            note += "A link holds neither your table nor its names, so whoever opens it is asked for the table."
            note += " For the Python, save what you pasted as pasted.csv." * self.upload.is_pasted
        return build_code_export(self._analyze_losses(dataset, values), values["chart"], note)

    def _find_dataset(self, values: Values) -> Dataset | None:
        source = values["source"]
        if source.kind == "own":
            return self.upload.get_dataset() if self.upload else None
        return build_sample(source.parse_sample_values()) if source.kind == "models" else load_example()

    def _find_model(self, parameter: Choice, dataset: Dataset, values: Values) -> tuple[str | None, str]:
        """Return the model that `parameter` selects, or None for its default; and a warning if it selects none."""
        names = {str(number): name for number, name in enumerate(dataset.model_names, 1)}
        requested = values[parameter.key]
        if self.upload and values["source"].kind == "own":
            names, requested = {name: name for name in names.values()}, self.upload.answers.get(_ANSWER_KEYS[parameter])
        if requested in names or requested in (None, *parameter.options):
            return names.get(requested), ""
        default = "the winner" if parameter is PICK else "the first model"
        return None, f"{parameter.label}: there is no model “{requested[:60]}”, so {default} is used."

    def _get_model_control(self, parameter: Choice, dataset: Dataset, values: Values) -> Control:
        selected, names = self._find_model(parameter, dataset, values)[0], dataset.model_names
        if values["source"].kind != "own":
            options = parameter.options | {str(number): name for number, name in enumerate(names, 1)}
            invalid = {} if values[parameter.key] in options else {values[parameter.key]: next(iter(options.values()))}
            return replace(parameter, options=invalid | options)
        key = _ANSWER_KEYS[parameter]
        changes = [(text, {key: None}) for text in parameter.options.values()]
        changes_by_name = [(shorten_text(name, 60), {key: name}) for name in names]
        menu = render_menu(
            parameter.label, [*changes, *changes_by_name], {key: selected or (None if changes else names[0])}
        )
        template = '<div class="control choice"><span class="name">{label}</span>{menu}</div>'
        return format_html(template, label=parameter.label, menu=menu)

    def _analyze_losses(self, dataset: Dataset, values: Values) -> LossAnalysis:
        pick, baseline = (self._find_model(parameter, dataset, values)[0] for parameter in (PICK, BASELINE))
        return LossAnalysis(dataset, pick, baseline, values)

    def _build_result_view(self, dataset: Dataset, values: Values) -> ViewModel:
        analysis, kind = self._analyze_losses(dataset, values), values["source"].kind
        view = build_result_view(analysis, values["chart"])
        warning = self._find_model(PICK, dataset, values)[1]
        if values["chart"] == BASELINE_CHART:
            warning += " " + self._find_model(BASELINE, dataset, values)[1]
        aside = _render_invitation() + (_render_example_button() if kind == "models" else "")
        if kind == "own":
            buttons = [render_choice("Review the answers", {"is_confirmed": None}), render_file_buttons()]
            aside = _render_drop_zone(render_name(dataset.title), render_notes(analysis.losses.provenance), buttons)
        view.aside = render_problem(warning.strip()) + aside
        return view

    def _build_upload_view(self) -> ViewModel:
        upload = self.upload
        if not upload:
            lead = Html("Your table is needed again. It is kept only while its tab stays open, and never in a link.")
            return ViewModel(lead, {}, details=_render_invitation() + _render_example_button())
        if upload.retry_message:
            buttons = render_row([render_action("Try again", "resume", "primary"), render_file_buttons()])
            return ViewModel(EMPTY_HTML + upload.retry_message, {}, details=buttons)
        if preview := upload.get_preview():
            lead = Html("Check how your table is read. Nothing is certified until you confirm.")
            return ViewModel(lead, {}, details=render_form(upload, preview) + _PRIVACY_NOTE)
        lead = format_html("Reading <b>{title}</b>…", title=render_name(upload.title))
        return ViewModel(lead, {}, details=render_file_buttons(), client_state={"offset": upload.get_offset()})


def _render_drop_zone(title: str, body: Html, buttons: list[Html]) -> Html:
    template = '<div class="drop-zone"><b>{title}</b>{body}{buttons}{privacy}</div>'
    return format_html(template, title=title, body=body, buttons=render_row(buttons), privacy=_PRIVACY_NOTE)


def _render_invitation() -> Html:
    body = Html("<p>Drop a CSV, JSON, Excel or Parquet file here, or one file for each model.</p>")
    buttons = [render_action("Choose files", "choose", "primary"), render_action("Paste", "paste")]
    return _render_drop_zone("Try your own results", body, [*buttons, render_action("Back to your table", "resume")])


def _render_example_button() -> Html:
    return render_button("Show the example", source="example", model="best", baseline="1")
