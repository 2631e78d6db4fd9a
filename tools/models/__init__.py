"""The one path to a language model."""
