"""A fitted model, its explanations and its file."""
