"""The user interface framework and its hosts. It is given the list of pages, and knows none by name."""
