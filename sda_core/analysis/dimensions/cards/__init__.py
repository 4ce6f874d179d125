"""A card for each dimension of the personal model, and one set as that model sees it."""
