"""What each model is, as data. Nothing here imports torch."""
