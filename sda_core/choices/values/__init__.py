"""What cells mean: labels, numbers as people write them, and values made from others."""
