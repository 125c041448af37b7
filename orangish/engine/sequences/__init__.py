"""Sequential patterns: the search for frequent ones, and the matching of given ones."""
