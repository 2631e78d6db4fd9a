"""What `armchair eval speed` runs against."""
