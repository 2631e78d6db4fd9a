"""A study of one outcome and many explanations: choose its rows, register them, and fill them."""
