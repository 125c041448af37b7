"""The kinds of rule. General code asks `kind_of` a vocabulary, and never which kind that is."""

from orangish.items.vocabulary import Vocabulary
from orangish.rules.kinds.base import RuleKind
from orangish.rules.kinds.baskets import BasketKind
from orangish.rules.kinds.sequences import SequenceKind
from orangish.rules.kinds.steps import SequenceVocabulary

__all__ = ["BASKETS", "RuleKind", "kind_of"]

BASKETS = BasketKind()
_OTHERS: dict[type[Vocabulary], RuleKind] = {SequenceVocabulary: SequenceKind()}


def kind_of(vocabulary: Vocabulary) -> RuleKind:
    return _OTHERS.get(type(vocabulary), BASKETS)
