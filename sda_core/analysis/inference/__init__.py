"""Any figure of a model and a population, with its interval."""
