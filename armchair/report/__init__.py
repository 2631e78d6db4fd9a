"""One account of a run: every number, name and sentence that a person is shown.

Code writes it from the store, and no model writes any of it. The terminal, the page, an export and
the JSON only lay it out.
"""
