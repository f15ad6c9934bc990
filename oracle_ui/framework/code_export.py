"""Python source for the Share dialog."""

from .parameters import Values


def format_python_call(function: str, arguments: Values) -> str:
    listed = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
    return f"{function}({listed})"


def format_python_script(imports: list[str], lines: list[str]) -> str:
    """Return `lines` as a script that first imports the names `imports` from oracle_core."""
    return f"from oracle_core import {', '.join(sorted(set(imports)))}\n\n" + "\n".join(lines) + "\n"
