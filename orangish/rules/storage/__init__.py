"""Saving and loading rules, and exporting them."""
