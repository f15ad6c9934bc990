"""The `oracle-bounds` command, through which the Makefile and the Dockerfile also start the server."""

import sys
import threading
import time
from pathlib import Path

from streamlit import config, net_util, runtime
from streamlit.web import cli
from streamlit.web.server.server_util import get_url

# Streamlit's welcome message comes with advertising, in the terminal and on the page.
_DEFAULT_OPTIONS = ["--server.address=127.0.0.1", "--logger.hideWelcomeMessage=true"]


def main() -> None:
    """Start the app on loopback. Command-line arguments go to `streamlit run`, and override the defaults."""
    package_directory = Path(__file__).parent
    bundled_script = package_directory / "_app" / "app.py"  # present in a wheel, absent in a checkout
    script = bundled_script if bundled_script.exists() else package_directory.parent / "app.py"
    _disable_address_lookups()
    threading.Thread(target=_print_url_when_ready, daemon=True).start()
    cli.main(["run", str(script), *_DEFAULT_OPTIONS, *sys.argv[1:]], prog_name="oracle-bounds")


def _disable_address_lookups() -> None:
    """Stop Streamlit from contacting outside hosts to learn this machine's IP addresses.

    It does so for each cross-origin websocket, to compare them with the origin, and has no option against it. Such an
    origin is now rejected unless it is loopback, or is listed in `server.corsAllowedOrigins`.
    """
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)


def _print_url_when_ready() -> None:
    """Wait for the server to start, since it moves to the next port if the default one is in use."""
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        time.sleep(0.1)
    print(f"Oracle Bounds is at {get_url(config.get_option('server.address'))}", flush=True)


if __name__ == "__main__":
    main()
