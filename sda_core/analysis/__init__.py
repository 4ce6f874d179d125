"""Questions put to a fitted model, each answered with a table."""
