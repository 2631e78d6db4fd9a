"""Records, and the DuckDB store that keeps them."""
