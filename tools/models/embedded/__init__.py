"""The model that runs inside the process, with no key."""

import os

# OpenMP's default wait is a long spin, which makes the model many times slower whenever another
# program wants a core. It is read once, when llama.cpp is loaded.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
