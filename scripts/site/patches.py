"""Edits to the pinned libraries that shorten the start-up in a browser, and change no result.

The build renders every page with the patched libraries, and fails if a patch no longer applies.
"""

import runpy
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from .dependencies import BuildError

_CACHED_REGEX_COMPILE = """
def compile(p, flags=0):
    from compile_cache import get_or_compile
    if type(p) not in (str, bytes):
        return _sre.compile(*_build_arguments(p, flags))
    return _sre.compile(*get_or_compile((p, int(flags)), lambda: _build_arguments(p, flags)))

def _build_arguments(p, flags):
"""

# By file: each old source text, and its replacement.
_REPLACEMENTS = {
    # The worker calls Python synchronously and installs no packages: no event loop, no archive formats.
    "pyodide/__init__.py": {
        "from .webloop import _initialize_event_loop": "_initialize_event_loop = lambda: None",
    },
    "pyodide/_package_loader.py": {
        "from tempfile import NamedTemporaryFile": "",
        "from zipfile import ZipFile": "",
        "from .common import install_files": "",
    },
    "dataclasses.py": {
        "exec(txt, self.globals, ns)": "from compile_cache import get_or_compile; "
        'exec(get_or_compile(txt, lambda: compile(txt, "<string>", "exec")), self.globals, ns)',
    },
    "re/_compiler.py": {
        "return _sre.compile(\n        pattern, flags | p.state.flags, code,": "return (\n"
        "        pattern, int(flags | p.state.flags), list(map(int, code)),",
        "\ndef compile(p, flags=0):\n": _CACHED_REGEX_COMPILE,
    },
    # This import loads `urllib.request`, `http` and `email`.
    "latex2mathml/converter.py": {
        "from xml.sax.saxutils import unescape": "def unescape(text): "
        'return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")',
    },
}

_STUBS = {
    # Pyodide's C core imports these names, and uses them only to await JavaScript promises.
    "asyncio/__init__.py": "from .exceptions import *\nget_event_loop = _get_running_loop = lambda: None\n",
    "latex2mathml/__init__.py": "",  # it only reads its version, through importlib.metadata
    "numpy/_core/_add_newdocs.py": "",  # these two only attach docstrings
    "numpy/_core/_add_newdocs_scalars.py": "",
}


def patch_libraries(library_directory: Path, wheels: list[Path]) -> None:
    shutil.copy(Path(__file__).with_name("compile_cache.py"), library_directory)
    for name, source in (_STUBS | {"latex2mathml/symbols_parser.py": _parse_latex_symbols(wheels)}).items():
        (library_directory / name).write_text(source)
    for name, replacements in _REPLACEMENTS.items():
        source = (library_directory / name).read_text("utf-8")
        for old, new in replacements.items():
            if source.count(old) != 1:
                raise BuildError(f"{name} must contain {old!r} exactly once. Update scripts/site/patches.py.")
            source = source.replace(old, new)
        (library_directory / name).write_text(source, "utf-8")


def _parse_latex_symbols(wheels: list[Path]) -> str:
    """Return a module that holds latex2mathml's symbol table, which the original parses from a file on import."""
    [wheel] = [wheel for wheel in wheels if wheel.name.startswith("latex2mathml")]
    with TemporaryDirectory() as directory, zipfile.ZipFile(wheel) as contents:
        contents.extractall(directory)
        symbols = runpy.run_path(f"{directory}/latex2mathml/symbols_parser.py")["SYMBOLS"]
    return f"SYMBOLS = {symbols!a}\nconvert_symbol = SYMBOLS.get\n"
