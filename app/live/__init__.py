"""The live experiment: the ballot, the projector and the lecturer's controls."""
