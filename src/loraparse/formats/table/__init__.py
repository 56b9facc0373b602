"""The `table` format: the model writes its answer as rows, under constraints that keep it well formed."""
