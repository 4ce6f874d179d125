"""From a long table to checked choices: features, problems, repairs and warnings."""
