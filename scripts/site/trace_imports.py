"""Runs inside Pyodide at build time: renders every page, and compiles each module that the app imports.

Reads /staging/library. Writes the replies to /staging/replies, and bytecode to /staging/startup for the modules that
the main page imports and to /staging/deferred for the rest.
"""

import ast
import codecs
import contextlib
import importlib
import importlib.util
import itertools
import logging
import marshal
import sys
import time
from pathlib import Path

STAGING_DIRECTORY = Path("/staging")
LIBRARY_DIRECTORY = STAGING_DIRECTORY / "library"
APP_FILES = sorted(
    file for package in ("pages", "oracle_ui", "oracle_core") for file in (LIBRARY_DIRECTORY / package).rglob("*.py")
)

# Libraries import these lazily, on code paths that neither rendering a page nor scanning our source reaches.
LAZY_IMPORTS = ["numpy.ma", "numpy.rec", "gzip", "decimal", "_strptime", "encodings.cp437", "encodings.ascii"]


class RaisingHandler(logging.Handler):
    """Fails the build on an error that a session would only log."""

    def emit(self, record: logging.LogRecord) -> None:
        raise RuntimeError(record.getMessage())


def main() -> None:
    logging.getLogger().addHandler(RaisingHandler(logging.ERROR))
    time.time_ns = itertools.count().__next__  # reply ids are timestamps, and the build must be reproducible
    from oracle_ui.hosts.pyodide.bridge import Session
    from pages.site import SITE

    def prerender_page(path: str) -> None:
        reply = Session(SITE).handle_request(path, "", None).reply
        write_file(STAGING_DIRECTORY / "replies" / f"{path}.reply", reply)

    prerender_page("")
    startup_files = list_imported_files() | set(APP_FILES)
    save_compile_cache()
    for page in SITE.pages:
        if page.path:
            prerender_page(page.path)
    for name in LAZY_IMPORTS:
        importlib.import_module(name)
    for file in APP_FILES:
        import_referenced_modules(file)
    for file in sorted(list_imported_files() | startup_files):
        compile_file(file, STAGING_DIRECTORY / ("startup" if file in startup_files else "deferred"))


def save_compile_cache() -> None:
    import compile_cache

    with open(compile_cache.__file__, "a") as file:
        data = marshal.dumps(compile_cache.ENTRIES)
        file.write(f"\nimport marshal\nENTRIES = marshal.loads({data!r})\nIS_RECORDING = False\n")


def import_referenced_modules(file: Path) -> None:
    """Import each module, NumPy submodule and text codec that `file` names, inside functions too."""
    import numpy

    for node in ast.walk(ast.parse(file.read_bytes())):
        with contextlib.suppress(ImportError, LookupError):  # for example pandas, or a string that is no codec
            match node:
                case ast.Import(names):
                    for name in names:
                        importlib.import_module(name.name)
                case ast.ImportFrom(str(module), names, level=0):
                    __import__(module, fromlist=[name.name for name in names])
                case ast.Attribute(ast.Name("np"), attribute):
                    getattr(numpy, attribute, None)
                case ast.Constant(str(text)) if len(text) < 20 and text.isascii() and text.isprintable():
                    codecs.lookup(text)


def list_imported_files() -> set[Path]:
    origins = [getattr(getattr(module, "__spec__", None), "origin", None) for module in list(sys.modules.values())]
    return {Path(origin) for origin in origins if origin and Path(origin).is_relative_to(LIBRARY_DIRECTORY)}


def compile_file(file: Path, output_directory: Path) -> None:
    name = file.relative_to(LIBRARY_DIRECTORY)
    if file.suffix != ".py":
        write_file(output_directory / name, file.read_bytes())
        return
    optimize = 0 if file in APP_FILES else 2  # strips the libraries' docstrings and assertions
    code = compile(file.read_bytes(), str(name), "exec", dont_inherit=True, optimize=optimize)
    header = importlib.util.MAGIC_NUMBER + bytes(12)
    write_file(output_directory / name.with_suffix(".pyc"), header + marshal.dumps(code))


def write_file(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


main()
