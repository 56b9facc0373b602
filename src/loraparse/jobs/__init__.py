"""Parsing a corpus: reading it in flat memory, sharing it among workers, and writing it so that nothing is lost."""
