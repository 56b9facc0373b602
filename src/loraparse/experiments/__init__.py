"""Grids of training runs, and the tables that compare them."""
