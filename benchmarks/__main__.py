from armchair.cli import execute

from . import explanations, gates, naming  # noqa: F401
from .cli import accuracy, app, assistant, reading, speed, texts  # noqa: F401  (each adds its commands)

if __name__ == "__main__":
    execute(app, "python -m benchmarks")
