"""A weight for each short rule, by ridge regression, and the items that they rank first."""
