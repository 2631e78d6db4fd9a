"""From cells to grades. Nothing here calls a model, so a review can use it all."""
