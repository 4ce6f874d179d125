"""The fitter for `sda_anchored`. docs/methods.md gives the reason for each step."""
