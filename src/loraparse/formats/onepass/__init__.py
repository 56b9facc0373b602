"""The `onepass` format: the text twice, with a slot for each answer, filled by one forward pass."""
