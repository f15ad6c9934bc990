"""Ships to the browser: the dataclass methods and regular expressions that were compiled during the build.

Python would otherwise compile both at every start-up. patches.py routes those calls through this module, and
trace_imports.py appends the entries that it has collected. A key that is not among them is compiled as usual.
"""

ENTRIES = {}
IS_RECORDING = True


def get_or_compile(key, compile_entry):
    if key in ENTRIES:
        return ENTRIES[key]
    entry = compile_entry()
    if IS_RECORDING:
        ENTRIES[key] = entry
    return entry
