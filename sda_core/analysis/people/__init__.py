"""Who wants what: the spread of tastes, segments, and one person at a time."""
