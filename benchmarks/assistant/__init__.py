"""`armchair mcp`: whether an assistant can fool itself, and how quick and short replies are."""
