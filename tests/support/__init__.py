"""A scripted endpoint and a small world for it to answer about."""
