"""Engines run the model: token ids in, scores or tokens out. They know no linguistics."""
