"""The Share dialog's LaTeX and Python."""

from oracle_ui.framework.code_export import format_python_script
from oracle_ui.framework.html import Html
from oracle_ui.framework.mathml import fill_latex
from oracle_ui.framework.number_format import format_result
from oracle_ui.framework.page import CodeExport

from .analysis import LossAnalysis
from .parameters import BASELINE_CHART, PROJECTION_CHART


def build_code_export(analysis: LossAnalysis, chart_number: str, note: Html) -> CodeExport:
    """The Python writes the user's names with `repr`, which escapes control characters. The LaTeX holds none."""
    certificate, imports = analysis.certificate, ["certify", *analysis.dataset.imports]
    lines = [
        *analysis.dataset.code_lines,
        f"certificate = certify(losses, pick={certificate.pick!r}, delta={certificate.delta!r})",
        "print(certificate.summary())",
    ]
    if certificate.M > 1 and chart_number == BASELINE_CHART:
        imports.append("compare_to_baseline")
        baseline = analysis.names[analysis.baseline_index]
        lines.append(f"print(compare_to_baseline(losses, {baseline!r}, delta={certificate.delta!r}))")
    if chart_number >= PROJECTION_CHART and analysis.rows_needed:
        lines.append(f"print(certificate.rows_needed({analysis.target!r}))  # a projection")
    if certificate.M == 1:
        latex = fill_latex(r"R(\hat g) \le #risk", risk=format_result(certificate.risk))
    else:
        latex = fill_latex(r"R(\hat g) - R^* \le #excess", excess=format_result(certificate.excess))
    return CodeExport(latex, format_python_script(imports, lines), note)
