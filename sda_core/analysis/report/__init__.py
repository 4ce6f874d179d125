"""One HTML file that says what a model found."""
