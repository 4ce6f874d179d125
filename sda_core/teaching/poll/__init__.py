"""A class's own experiment: its study, its ballots, and what the votes show."""
