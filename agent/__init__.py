"""The discovery loop: its graph, nodes, planning steps and settings."""
