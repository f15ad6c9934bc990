r"""Renders a lesson's text, which is untrusted, with its `$...$` formulas.

latex2mathml copies parts of its input into its output unescaped, and some commands (`\def`, `\sideset`) expand
exponentially. So the input passes an allow-list of commands, and the output one of elements and attributes.
"""

import re
from functools import lru_cache
from html import escape
from xml.etree import ElementTree

from oracle_core import Refusal
from oracle_ui.framework.html import Html, format_html, join_html, sanitize_text
from oracle_ui.framework.mathml import convert_latex

MAX_ELEMENT_DEPTH = 30
MAX_FORMULA_LENGTH = 300

# Pandoc's rule, under which "$5 or $10" is text: no space inside the delimiters, and no digit after the closing one.
_FORMULA_OR_ESCAPE = re.compile(r"\\\$|\$\$((?:\\.|[^\\$])+)\$\$|\$(?!\s)((?:\\.|[^\\$])+)(?<!\s)\$(?!\d)", re.DOTALL)
_PUNCTUATION = tuple(".,;:!?)")
_TEXT_COMMAND = re.compile(r"\\text[a-z]*\s*\{[^}]*\}")
# The commands that take arguments or name an operator. Every command that stands for one symbol is allowed too.
_ALLOWED_COMMAND = re.compile(
    r"[dt]?(frac|binom)|sqrt|left|middle|right|[Bb]igg?[lmr]?|(wide)?(hat|tilde)|bar|vec|d?dot|check|not"
    r"|(over|under)(line|brace|set)|stackrel|substack|limits|(display|text)style|q?quad|[bp]mod"
    r"|(begin|end)\{(cases|[pb]?matrix)\}"
    r"|text(bf|it|rm)?|math(bb|bf|cal|frak|it|rm|scr|sf)|boldsymbol|operatorname|dots[bc]?"
    r"|(arg)?(max|min)|arg|(lim)?(inf|sup)|lim|log|ln|exp|(arc)?(sin|cos|tan)h?|det|dim|Pr"
)
_ALLOWED_ELEMENTS = re.compile(
    "math|m(i|n|o|text|space|row|frac|sqrt|root|style|padded|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_BOOLEAN, _LENGTH = "true|false", r"0|\d(\.\d{1,4})?em"
_ALLOWED_ATTRIBUTES = {
    **dict.fromkeys(("accent", "displaystyle", "fence", "largeop", "movablelimits", "stretchy"), _BOOLEAN),
    **dict.fromkeys(("linethickness", "lspace", "maxsize", "minsize", "rspace", "width"), _LENGTH),
    "columnalign": "left|center|right",
    "form": "prefix|infix|postfix",
    "mathvariant": "[a-z-]{1,30}",
    "scriptlevel": "[012]",
}


def render_lesson_text(text: str, has_math: bool) -> Html:
    r"""Return `text` escaped. With `has_math`, its formulas are typeset and `\$` is a dollar sign."""
    text = sanitize_text(text)
    parts: list[str] = []
    start = 0
    for match in _FORMULA_OR_ESCAPE.finditer(text) if has_math else ():
        content = _render_formula(match[0]) if match.lastindex else "$"
        parts.append(text[start : match.start()])
        start = match.end()
        if content.startswith("<math") and text.startswith(_PUNCTUATION, start):  # it must not wrap to the next line
            content = format_html('<span class="nowrap">{math}{mark}</span>', math=content, mark=text[start])
            start += 1
        parts.append(content)
    return join_html([*parts, text[start:]])


@lru_cache(512)
def _render_formula(source: str) -> Html:
    """Return the MathML of `source`, which includes its delimiters, or else `source` as text with the reason."""
    delimiter_length = 2 if source.startswith("$$") else 1
    try:
        return _serialize_element(_parse_formula(source[delimiter_length:-delimiter_length], delimiter_length == 2))
    except Refusal as refusal:
        template = '<code class="invalid-formula" data-reason="{reason}">{source}</code>'
        return format_html(template, reason=str(refusal), source=source)


def _parse_formula(latex: str, display: bool) -> ElementTree.Element:
    from latex2mathml.symbols_parser import convert_symbol  # its import parses a symbol table

    if len(latex) > MAX_FORMULA_LENGTH:
        raise Refusal(f"it is longer than {MAX_FORMULA_LENGTH} characters")
    for name in re.findall(r"\\((?:begin|end)\{\w*\}|[A-Za-z]+)", latex.replace("\\\\", " ")):
        if not _ALLOWED_COMMAND.fullmatch(name) and not convert_symbol(f"\\{name}"):
            raise Refusal(f"\\{name} is not supported")
    latex = re.sub(r"\\?([%#])", r"\\\1 ", latex)  # these would start a comment and a placeholder
    latex = _TEXT_COMMAND.sub(lambda match: escape(re.sub(r"\\([%#]) ", "\\1\u200b", match[0]), quote=False), latex)
    try:
        return ElementTree.fromstring(convert_latex(latex, display))
    except Exception:  # the converter's exceptions have no common base class, and include IndexError and StopIteration
        raise Refusal("it is not valid LaTeX") from None


def _serialize_element(element: ElementTree.Element, depth: int = 0) -> Html:
    """Serialize `element` without the attributes outside the allow-list. Any other element raises a `Refusal`."""
    if not _ALLOWED_ELEMENTS.fullmatch(element.tag):
        raise Refusal("it is not supported")
    if depth > MAX_ELEMENT_DEPTH:
        raise Refusal("it is nested too deeply")
    attributes = join_html(
        format_html(' {name}="{value}"', name=name, value=value)
        for name, value in element.attrib.items()
        if name in _ALLOWED_ATTRIBUTES and re.fullmatch(_ALLOWED_ATTRIBUTES[name], value)
    )
    return format_html(
        "<{tag}{attributes}>{text}{children}</{tag}>",
        tag=element.tag,
        attributes=attributes,
        text=sanitize_text(element.text or ""),
        children=join_html(_serialize_element(child, depth + 1) for child in element),
    )
