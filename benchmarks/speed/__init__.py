"""Timing, the peers' drivers, and the endpoint that they run against."""
