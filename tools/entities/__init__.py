"""Lists of real entities: drawn in slices, vetted and merged."""
