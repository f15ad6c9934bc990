"""Builds the static site."""

import argparse
import sys
from pathlib import Path

from .build import build_site
from .dependencies import ROOT, BuildError

parser = argparse.ArgumentParser(prog="python -m scripts.site", description=__doc__)
parser.add_argument("output_directory", nargs="?", type=Path, default=ROOT / "site", help="default: site/")
output_directory = parser.parse_args().output_directory
try:
    build_site(output_directory)
except BuildError as error:
    sys.exit(str(error))
print(f"The site is ready. To look at it: python -m http.server --bind 127.0.0.1 --directory {output_directory}")
