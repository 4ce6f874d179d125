"""The tabs of the Dimensions page."""
