"""Tables in, `ChoiceData` out. Nothing here imports torch."""
