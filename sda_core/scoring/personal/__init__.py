"""The personal model: Eq. 5 with tastes for each person."""
