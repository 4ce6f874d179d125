"""The figures on a dimension's card."""
