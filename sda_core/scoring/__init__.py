"""The formula and its parts, on tensors alone. docs/models.md has the notation."""
