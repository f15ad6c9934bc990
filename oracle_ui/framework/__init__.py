"""The types that pages are written with: parameters, view models, charts, number formats and HTML."""
