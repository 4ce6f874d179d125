"""Named products on a shelf, and the search for the best line-up."""
