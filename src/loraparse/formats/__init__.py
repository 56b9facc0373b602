"""The tasks in their formats: examples, constraints and the reading of answers. Nothing here runs a model."""
