"""Prints Markdown tables that paste into docs/performance.md."""


def format_cell(cell):
    """Return a string unchanged, and a number to three significant digits (to the unit from 100 up)."""
    if isinstance(cell, str):
        return cell
    return f"{cell:.3g}" if cell < 100 else f"{cell:,.0f}"


def print_row(*cells):
    print("|", " | ".join(map(format_cell, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def format_ratio(measured, baseline):
    """Return `measured / baseline` to two decimals, or as 1/k below 1/20. Empty if `baseline` is 0."""
    if not baseline:
        return ""
    return f"1/{baseline / measured:.0f}" if 0 < 20 * measured < baseline else f"{measured / baseline:.2f}"
