"""The `repr` and notebook table of every result object."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import oracle_core as core
from oracle_core.certificate import compute_baseline_comparisons
from oracle_core.law_batch import excess_laws
from oracle_core.sample import draw_sample
from oracle_core.selection.simulation import run_trials

RISKS = np.linspace(0.1, 0.9, 500)
NAMES = ["<script>alert(1)</script>\u202e\x00", "&" * 5000, *map(str, range(300))]
LOSSES = pd.DataFrame(np.zeros((20, len(NAMES))), columns=NAMES)
FACTORIES = {
    "Bound": lambda: core.hoeffding_bound(np.arange(1, 1000), 8, 0.05),
    "Crossings": lambda: core.crossings(np.arange(1, 1000), 0.1, 0.25, 1, 0.05),
    "Dictionary": lambda: core.fit_dictionary(200, family="kernels"),
    "Repeats": lambda: core.fit_dictionary().run_repeats(5, trials=10),
    "Law": lambda: core.excess_law(RISKS, 10),
    "Laws": lambda: excess_laws(RISKS[:3], [[10], [20]]),
    "Sample": lambda: draw_sample(RISKS, 10),
    "Trials": lambda: run_trials(RISKS, 10, trials=50),
    "Pathwise": lambda: core.pathwise_comparison([RISKS], RISKS),
    "BernsteinLadder": lambda: core.bernstein_ladder(RISKS, RISKS, 10, 0.1, 0.2),
    "ExampleInputs": lambda: core.EXAMPLES["pathwise"],
    "Certificate": lambda: core.certify(LOSSES),
    "Projection": lambda: core.certify(np.zeros((9, 2))).project_excess(0.1),
    "BaselineComparison": lambda: compute_baseline_comparisons(LOSSES, 0, [0.05])[0],
}


@pytest.mark.parametrize("class_name", FACTORIES)
def test_result_has_short_repr_and_escaped_html_table(class_name):
    result = FACTORIES[class_name]()
    text, table = repr(result), ElementTree.fromstring(result._repr_html_())
    assert text.startswith(f"{class_name}(") and len(text) < 350 and text.isprintable()
    assert {element.tag for element in table.iter()} == {"table", "caption", "tr", "th", "td"}
    assert "".join(table.itertext()).isprintable()


def test_html_table_shows_values_and_names_as_text():
    cells = {
        row[0].text: row[1].text
        for row in ElementTree.fromstring(core.certify(LOSSES, delta=0.999999)._repr_html_()).iter("tr")
    }
    assert (cells["pick"], cells["n"], cells["delta"]) == (repr(NAMES[0]), "20", "0.999999")
    assert cells["may_be_best"].endswith("and 296 more]")


def test_repr_rounds_floats():
    assert (
        repr(core.excess_law([0.3, 0.34, 0.5], 20))
        == "Law(excess=[0, 0.0400, 0.2], probability=[0.5141, 0.4248, 0.0610])"
    )
