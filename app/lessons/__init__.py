"""The Learn pages: each lesson is a scene in the URL, its controls and its stage."""
