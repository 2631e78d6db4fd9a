"""Find, in the exploration texts, what may explain an outcome."""
