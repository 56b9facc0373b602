"""Parsing a corpus: streaming its input, sharing it among workers, and writing output that can be resumed."""
