"""Any models on the same splits."""
