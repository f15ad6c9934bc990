"""LaTeX to MathML. Browsers lay the result out with the bundled STIX Two Math font."""

import re

_PLACEHOLDER = re.compile(r"#([A-Za-z_]+)")
_FIRST_PLACEHOLDER_NUMBER = 7_700_000_000  # the converter sees a placeholder as a literal that no formula contains
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

# Patterns in latex2mathml's output, and the replacements that give TeX's spacing and glyphs under MathML Core.
_CORRECTIONS = {
    r' xmlns="[^"]*"| display="inline"': "",
    r"<m[io]>([A-Za-z]{2,})</m[io]>": r'<mo lspace="0.17em" rspace="0.17em" movablelimits="true">\1</mo>',
    r'rspace="0.17em"( movablelimits="true">\w+</mo>(?:<mrow>)?<mo [^>]*>(?:\[|&#x000(?:28|5B);))': r'rspace="0"\1',
    r'(<mrow>|<msub>|&#x0(?!0029)\w+;</mo>)<mo lspace="0.17em"': r'\1<mo lspace="0"',
    r"<mo>&#x0002F;</mo>": '<mo lspace="0" rspace="0">/</mo>',
    r"</mn><mrow><mo>&#x0002C;</mo></mrow><mn>": ",",
    r"<msqrt>": '<msqrt><mspace height="0.72em"></mspace>',  # else the radical over a short letter hangs below the line
    r"<mo>&#x0002A;</mo>": "<mo>∗</mo>",
    r"<mo[^>]*>&#x0005E;</mo></mover>": '<mo stretchy="false">ˆ</mo></mover>',
    r'<mo stretchy="false">&#x0007C;': '<mo stretchy="false" lspace="0" rspace="0">|',
    r"((?:\[|&#x0(?:0028|002C|005B|003D|2264|2265|003C|003E|2248);)</mo>)<mo>&#x02212;": r'\1<mo form="prefix">−',
}


def convert_latex(latex: str, display: bool = False) -> str:
    r"""Return `latex` as a MathML element, with each placeholder `#name` as the format field `{math_name}`.

    `\class{color}{...}` colors a subexpression. With `display`, fractions are full size; the element is still inline,
    so a long formula can be split into several that wrap. `latex` is trusted: the converter does not escape its input.
    """
    from latex2mathml.converter import convert  # its import parses a symbol table, which most requests do not need

    literals = {name: str(_FIRST_PLACEHOLDER_NUMBER + index) for index, name in enumerate(list_placeholders(latex))}
    mathml = convert(_PLACEHOLDER.sub(lambda match: f"{{{literals[match[1]]}}}", latex))
    for pattern, replacement in _CORRECTIONS.items():
        mathml = re.sub(pattern, replacement, mathml)
    for name, literal in literals.items():
        mathml = mathml.replace(literal, f"{{math_{name}}}")
    return mathml.replace("<math", '<math displaystyle="true"') if display else mathml


def list_placeholders(latex: str) -> list[str]:
    """Return the distinct names of the `#name` placeholders in `latex`."""
    return list(dict.fromkeys(_PLACEHOLDER.findall(latex)))


def typeset_number(text: str) -> str:
    """Rewrite a formatted number with a true minus sign, and its exponent as a power of ten."""
    powers = re.sub(r"(?<=\d)e(-?\d+)", lambda match: "×10" + match[1].translate(_SUPERSCRIPTS), text)
    return powers.replace("-", "−")


def fill_latex(latex: str, /, **numbers: str) -> str:
    """Return `latex` for export: placeholders replaced by the formatted `numbers`, and colors removed."""

    def format_number(match: re.Match[str]) -> str:
        text = numbers[match[1]].replace(",", "{,}").replace("¹²", "^{12}").replace("%", r"\%")
        return re.sub(r"(.*\d)e(-?\d+)", r"(\1 \\times 10^{\2})", text)

    return _PLACEHOLDER.sub(format_number, re.sub(r"\\class\{[\w -]*\}", "", latex))
