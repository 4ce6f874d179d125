"""The most accurate aggregator: many small ones, averaged."""
