"""Sequential patterns and rules: what happens next."""

from orangish.data.sequences import Sequences
from orangish.sequences.inducer import SequentialRulesInducer
from orangish.sequences.patterns import Patterns

__all__ = ["Patterns", "Sequences", "SequentialRulesInducer"]
