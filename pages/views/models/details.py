"""The panels below the first screen, and the statement of the experiment."""

from urllib.parse import urlencode

import numpy as np

from oracle_ui.framework.components import render_colored_text, render_link_button, render_panel, render_table
from oracle_ui.framework.html import Html, format_html, join_html
from oracle_ui.framework.number_format import format_confidence, format_exact, format_parameter, format_result
from pages.theorems import THEOREMS, squared_error

from .model_selection import ModelSelection


def render_statement() -> Html:
    return format_html(
        r"<h3>The experiment</h3><p>An input $x$ is one of 201 evenly spaced points from −1 to 1. Its value $y$ is the "
        r"true curve, which stays within 0.6 of 0, plus [[noise]] drawn evenly from $-\sigma$ to $\sigma$. So "
        r"$B = 0.6 + \sigma$, and every prediction is clipped to that range. The models are fitted to $m$ "
        r"[[training|training points]] of their own, and never see the $n$ examples until they are scored.</p>"
        r"<p>Even the true curve has a risk of $\sigma^2/3$, the variance of the noise. The bounds compare the winner "
        r"with the oracle, so they say nothing of the approximation error $R^* - \sigma^2/3$.</p>"
    ) + join_html(theorem.render_statement() for theorem in THEOREMS)


def render_details(selection: ModelSelection, shows_bounds: bool) -> Html:
    panels = [_render_terms_panel(selection), _render_certificate_panel(selection)] if shows_bounds else []
    return join_html([*panels, _render_models_panel(selection)])


def _render_terms_panel(selection: ModelSelection) -> Html:
    values, theorem = selection.bound_values, squared_error.THEOREM
    keys = ("n", "M", "delta", "epsilon", "eta", "B", "r_star")
    query = {key: format_exact(float(f"{values[key]:.13g}")) for key in keys}  # R*'s last digits vary by machine
    body = format_html(
        "<p>Here $R^*$ is known, and no [[range|value]] passes $B = #B$. The winner’s real risk is "
        '<b class="winner">{risk}</b>. This is what {theorem} allows for it.</p>{terms}<p>{link}</p>',
        B=format_parameter(values["B"]),
        risk=format_result(selection.get_risk(selection.winner)),
        theorem=theorem.name,
        terms=theorem.render_substitution(values),
        link=render_link_button("Open these values in Trade-off", f"?{urlencode(query)}"),
    )
    return render_panel("The three terms, with real values", body)


def _render_certificate_panel(selection: ModelSelection) -> Html:
    values, certificate, max_excess = selection.values, selection.compute_certificate(), selection.max_excess.item()
    keys = ("n", "M", "noise", "train", "family", "shape", "seed", "fit_seed", "delta")
    query = {"source": "models"} | {key: values[key] for key in keys}
    if selection.winner.item() != selection.lowest_scorer.item():
        query["model"] = selection.winner.item() + 1
    caveat = f" That says nothing yet: even the worst model’s excess is only {format_result(max_excess)}."
    body = format_html(
        "<p>A [[certificate]] needs only the losses on these examples, and not the truth. With {confidence} "
        'confidence, it puts the winner’s excess at no more than <b class="penalty">{certificate}</b>.{caveat}</p>'
        "<p>{link}</p>",
        confidence=format_confidence(values["delta"]),
        certificate=format_result(certificate),
        caveat=caveat if certificate >= max_excess > 0 else "",
        link=render_link_button("Send these predictions to Your data", f"your_data?{urlencode(query)}"),
    )
    return render_panel("What this sample alone can certify", body)


def _render_models_panel(selection: ModelSelection) -> Html:
    columns = {"Training error": selection.training_errors, "Score": selection.scores}
    names = list(selection.names)
    if selection.shows_winner.item():
        names[selection.winner.item()] += " " + render_colored_text("winner", "winner")
    if selection.values["truth"]:
        columns |= {"Risk": selection.risks, "Excess": selection.risks - selection.r_star}
        names[selection.oracle.item()] += " " + render_colored_text("oracle", "oracle")
    numbers = np.vstack(list(columns.values())).T.tolist()
    rows = [(name, *map(format_result, row)) for name, row in zip(names, numbers, strict=True)]
    return render_panel("Every model", render_table("Every model", ("Model", *columns), rows))
