"""The static site's host: the same Python, run by Pyodide in a web worker."""
