"""Stage 1: parsers that turn the bytes of a file into a `Sheet`."""
