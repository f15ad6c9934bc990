"""The whole site: its pages in menu order, and its teaching material.

This is a package because Streamlit would take any file directly in pages/ for a page.
"""

from oracle_ui.framework.site import Site
from pages.content.examples import WORKED_EXAMPLES
from pages.content.exercises import PITFALLS, QUESTIONS
from pages.content.glossary import GLOSSARY
from pages.content.lessons import LESSONS
from pages.views import (
    assumptions,
    averaging,
    compare,
    homework,
    models,
    proofs,
    selection,
    solver,
    tolerance,
    tradeoff,
    your_data,
)

SITE = Site(
    navigation={
        "The problem": [models.PAGE, selection.PAGE],
        "The bounds": [tradeoff.PAGE, tolerance.PAGE, compare.PAGE, proofs.PAGE],
        "Their limits": [solver.PAGE, assumptions.PAGE, averaging.PAGE],
        "In practice": [your_data.PAGE],
    },
    glossary=GLOSSARY,
    examples=WORKED_EXAMPLES,
    questions=QUESTIONS,
    pitfalls=PITFALLS,
    lessons=LESSONS,
    unlisted_pages=[homework.PAGE],
)
