"""The networks that give each word its labels."""
