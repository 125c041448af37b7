"""What can be worked out from a list of rules, alone or with data."""
