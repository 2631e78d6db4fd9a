"""Worlds where the truth is known, and a stand-in model that has a picture of them."""
