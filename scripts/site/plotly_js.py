"""Builds plotly.js from the Python package's copy, with the scatter trace type only."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import plotly

from .dependencies import BROWSER_TARGET, run_esbuild

# The bundle wraps each of its modules in a function that runs on demand. The last one registers every trace type
# but scatter, which the core has. Without that call, esbuild's tree shaking removes most modules.
_BUNDLE = re.compile(
    r"var Plotly=\(\(\)=>\{(?P<modules>.*);[\w$]+\.register\(\[[^\]]*\]\)(?P<end>;[^;]*;)"
    r"return (?P<entry>[\w$]+)\(\);\}\)\(\);",
    re.S,
)
_WRAPPER = re.compile(r"var ([\w$]+)=\(\w,\w(?:,\w)?\)=>\(\)=>\{")
_COMMENT = re.compile(r"/\*.*?\*/", re.S)


def read_full_source() -> str:
    return (Path(plotly.__file__).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def build_scatter_only() -> bytes:
    source = read_full_source()
    bundle = _BUNDLE.search(source)
    if not bundle:
        print("plotly.min.js does not match the expected bundle layout, so the site includes all trace types.")
        return source.encode()

    modules = bundle["modules"] + bundle["end"]
    for wrapper in _WRAPPER.findall(modules[:3000]):
        wrapper_call = re.compile(rf"=(?={re.escape(wrapper)}\((?:\([\w$,]*\)|[\w$]+)=>)")
        modules = wrapper_call.sub("=/* @__PURE__ */", modules)

    with TemporaryDirectory() as directory:
        annotated, trimmed = Path(directory, "annotated.js"), Path(directory, "trimmed.js")
        annotated.write_text(f'"use strict";{modules}window.Plotly={bundle["entry"]}();', "utf-8")
        run_esbuild(annotated, "--format=iife", "--tree-shaking", BROWSER_TARGET, f"--outfile={trimmed}")
        code = trimmed.read_text("utf-8")
    notices = _COMMENT.findall(source[: bundle.start()] + source[bundle.end() :])
    return "\n".join([*notices, code]).encode()
