"""From a sample of a source to a `Plan`. What the user gave is never guessed again.

Each guess is a small named rule whose docstring gives its reason. Where no rule fires, the user is
asked, since a question costs less than a wrong reading.
"""
