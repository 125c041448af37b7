"""Words of mlxtend's that scripts and their tests look for."""

BAD_SUPPORT = "`min_support` must be a positive number within the interval `(0, 1]`. Got {}."
NOT_BINARY = "The allowed values for a DataFrame are True, False, 0, 1. Found value {!r}."
HAS_NAN = "NaN values are not permitted in the DataFrame when null_values=False."
PROGRESS = "\rProcessing {} combinations | Sampling itemset size {}"
NOT_FITTED = "'TransactionEncoder' object has no attribute 'columns_'."
