"""What every inducer sees: a `Vocabulary` of items, and `Transactions` that hold them."""
