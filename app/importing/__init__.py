"""From an upload to a dataset: the form, its findings, and what is done with the result."""
