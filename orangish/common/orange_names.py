"""Orange 2.7's other spellings of attributes, methods and options."""

from typing import TYPE_CHECKING, Any

from orangish.errors import warn

_OLDER_NAMES = {
    "addMetaAttribute": "add_meta_attribute",
    "addmeta": "add_meta",
    "appliesBoth": "applies_both",
    "appliesLeft": "applies_left",
    "appliesRight": "applies_right",
    "attributes": "features",
    "classVar": "class_var",
    "classificationRules": "classification_rules",
    "getItemsets": "get_itemsets",
    "getclass": "get_class",
    "getmetas": "get_metas",
    "hasmeta": "has_meta",
    "isDC": "is_DC",
    "isDK": "is_DK",
    "isSpecial": "is_special",
    "matchBoth": "match_both",
    "matchLeft": "match_left",
    "maxItemSets": "max_item_sets",
    "metaid": "meta_id",
    "nAppliesBoth": "n_applies_both",
    "nAppliesLeft": "n_applies_left",
    "nAppliesRight": "n_applies_right",
    "nExamples": "n_examples",
    "nLeft": "n_left",
    "nRight": "n_right",
    "storeExamples": "store_examples",
}
_DEPRECATED = {"conf": "confidence", "supp": "support"}


def modern_name(name: str) -> str:
    """The usual spelling of an attribute or option. `supp` and `conf` warn, as in Orange."""
    if name in _DEPRECATED:
        message = f"{name!r} is deprecated; write {_DEPRECATED[name]!r}."
        warn(message, DeprecationWarning)
        return _DEPRECATED[name]
    return _OLDER_NAMES.get(name, name)


class OrangeSpellings:
    """A mixin that reads attributes under Orange's other spellings too."""

    __slots__ = ()

    if not TYPE_CHECKING:  # type checkers should still catch a misspelt attribute

        def __getattr__(self, name: str) -> Any:
            return object.__getattribute__(self, modern_name(name))
