"""From the user's columns to a model's inputs."""
