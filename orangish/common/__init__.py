"""Helpers that every layer shares: checks of arguments, wording, tables and safe writing."""
