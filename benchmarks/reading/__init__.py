"""Read cells, the checks made of them, links, and planted corpora."""
