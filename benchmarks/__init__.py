"""What the docs' figures are measured with, beyond `armchair eval`. It is not shipped."""
