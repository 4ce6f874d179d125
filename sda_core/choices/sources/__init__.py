"""From files to DataFrames. Nothing here knows what a column means."""
