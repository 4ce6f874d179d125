"""The parts of the Market page."""
