"""Measurements of a model and of Armchair against known truth."""
