"""One file for each thing that needs a click. A file put here is found by itself."""
