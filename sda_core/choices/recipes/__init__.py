"""How a file is to be read: the role of each column, and the steps that prepare it."""
