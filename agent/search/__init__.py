"""What to try next, and how interesting it turned out."""
