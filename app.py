"""Oracle Bounds: the first page, Trade-off. Start it with `streamlit run app.py`."""

from oracle_ui.hosts.streamlit import run_page
from pages.site import SITE

run_page(SITE, "")
