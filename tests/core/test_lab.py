"""Execute the lab notebook's cells and solutions in order."""

import json
import re
from pathlib import Path

import plotly.io
import pytest
from pytest import approx

CELLS = json.loads((Path(__file__).parents[2] / "examples/lab.ipynb").read_text("utf-8"))["cells"]


def test_notebook_is_stored_without_outputs():
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in CELLS)


@pytest.mark.slow
def test_cells_run_and_solutions_print_their_commented_values(capsys, monkeypatch):
    monkeypatch.setattr(plotly.io.templates, "default", plotly.io.templates.default)  # the notebook changes it
    namespace, solution_count = {}, 0
    for cell in CELLS:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            exec(source, namespace)
        for solution in re.findall(r"```python\n(.*?)```", source, re.S):
            capsys.readouterr()
            exec(solution, dict(namespace))  # a copy: later cells must not depend on a solution
            assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)", solution, re.M)
            solution_count += 1
    assert solution_count == sum("**Exercise" in "".join(cell["source"]) for cell in CELLS) > 0
    assert namespace["frequencies"] == approx(namespace["law"].probability, abs=0.025)
    assert all(0 < value <= 0.05 for values in namespace["failure_probabilities"].values() for value in values)
    assert namespace["duplicate_failures"][namespace["copy_counts"].index(10)] == approx(0.23766308)
