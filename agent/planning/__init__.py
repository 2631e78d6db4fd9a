"""Small, typed, validated steps that turn words into a testable design."""
