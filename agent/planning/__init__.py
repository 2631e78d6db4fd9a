"""Small, typed, validated steps that turn words into a testable design."""

from pathlib import Path

PROMPTS = Path(__file__).parent.parent / "prompts"
