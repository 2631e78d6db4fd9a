"""`armchair mcp`: a user's assistant thinks of the explanations, and Armchair tests them."""
