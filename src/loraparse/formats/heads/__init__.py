"""The `heads` format: the base model reads the text once, and small output layers give the labels."""
