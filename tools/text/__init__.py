"""Names, numbers, units and dates as people write them, and how alike two texts are."""
