"""The review page. It reads and steers through `access`, and never calls a model."""
