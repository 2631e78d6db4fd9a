"""From files to text with its structure, to passages, to what a model reads in them."""
