"""The Homework page."""

from oracle_ui.hosts.streamlit import run_page
from pages.site import SITE

run_page(SITE, "homework")
