"""What a model has learned. docs/dimensions.md says how to read each view."""
