"""What all inducers share: Orange's two ways of calling, and options that check themselves."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_type_hints

from orangish.associate.constraints import Constraints
from orangish.associate.options import Option, optional
from orangish.common import checks
from orangish.common.orange_names import OrangeSpellings, modern_name
from orangish.common.wording import suggestion
from orangish.engine.itemsets.query import RESULT_LIMIT
from orangish.engine.running import Runner
from orangish.errors import InvalidAttribute, InvalidType
from orangish.items.vocabulary import Vocabulary
from orangish.rules.rules import AssociationRules


class _NoData:
    """The default for `data`. It is not None, since passing None is a mistake worth reporting."""

    def __repr__(self) -> str:
        return "<no data>"


NO_DATA: Any = _NoData()

# What other tools call the options. The nearest spelling is often another option altogether.
_ELSEWHERE = {
    spelling: name
    for name, spellings in {
        "min_size": ("minlength", "minlen", "minitems"),
        "max_size": ("maxlength", "maxlen", "maxitems"),
        "support": ("minsupport", "minsup", "supp"),
        "confidence": ("minconfidence", "minconf", "conf"),
        "thresholds": ("minlift", "lift", "minthreshold", "metric"),
        "threads": ("njobs",),
    }.items()
    for spelling in spellings
}


class Inducer(OrangeSpellings, ABC):
    """`Inducer(**options)` is an inducer; `Inducer(data, weight_id, **options)` is its rules.

    A public subclass gives its keywords as a `TypedDict`, and has an `Option` for each. Type
    checkers read the first, and `help` and notebooks the signature that is made from both.
    """

    __signature__: ClassVar[Signature]
    _option_names: ClassVar[list[str]]

    min_count = optional(checks.count)
    left_from = optional(checks.labels)
    right_from = optional(checks.labels)
    containing = optional(checks.labels)
    excluding = optional(checks.labels)
    result_limit = Option(RESULT_LIMIT, checks.whole_number)
    threads = optional(checks.whole_number)
    progress = optional(checks.flag)

    def __init_subclass__(cls, keywords: type | None = None) -> None:
        if keywords is None:
            return
        types = get_type_hints(keywords)
        cls._option_names = list(types)
        cls.__signature__ = Signature(
            [
                Parameter("data", Parameter.POSITIONAL_OR_KEYWORD, default=NO_DATA),
                Parameter("weight_id", Parameter.POSITIONAL_OR_KEYWORD, default=None),
                *(
                    Parameter(
                        name,
                        Parameter.KEYWORD_ONLY,
                        default=getattr(cls, name).default,
                        annotation=kind,
                    )
                    for name, kind in types.items()
                ),
            ]
        )

    @classmethod
    def inducer_or_rules(cls, data: Any, weight_id: Any, options: dict[str, Any]) -> Any:
        inducer = object.__new__(cls)
        for spelling, value in options.items():
            name = modern_name(spelling)
            if name not in cls._option_names:
                raise InvalidType(cls._no_such_option(spelling))
            setattr(inducer, name, value)
        if data is not NO_DATA:
            return inducer(data, weight_id)
        if weight_id is not None:
            raise InvalidType("weight_id goes with the data: call inducer(data, weight_id).")
        return inducer

    @abstractmethod
    def __call__(self, data: Any, weight_id: Any = None) -> AssociationRules:
        """Return the rules of `data`."""

    def get_params(self) -> dict[str, Any]:
        """Every option's value by its name, as for scikit-learn's estimators."""
        return {name: getattr(self, name) for name in self._option_names}

    def set_params(self, **options: Any) -> Self:
        """Set options by name, and return the inducer."""
        for name, value in options.items():
            setattr(self, name, value)
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    if not TYPE_CHECKING:  # type checkers should still catch a misspelt option

        def __setattr__(self, spelling: str, value: Any) -> None:
            name = modern_name(spelling)
            if name not in self._option_names and not name.startswith("_"):
                raise InvalidAttribute(self._no_such_option(spelling))
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in vars(self).items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(given)})"

    @classmethod
    def _no_such_option(cls, name: str) -> str:
        known = sorted(cls._option_names)
        meant = _ELSEWHERE.get(name.replace("_", "").lower())
        remedy = f" Did you mean {meant!r}?" if meant in known else suggestion(name, known)
        remedy = remedy or f" Its options are {', '.join(known)}."
        return f"{cls.__name__} has no option {name!r}.{remedy}"

    def runner(self) -> Runner:
        return Runner(self.threads, self.progress)


class RowInducer(Inducer):
    """An inducer for baskets or the rows of a table."""

    store_examples = Option(False, checks.flag)

    def _constraints(self, vocabulary: Vocabulary, left_out: Sequence[str] = ()) -> Constraints:
        return Constraints(
            vocabulary,
            self.left_from,
            self.right_from,
            [*(self.excluding or ()), *left_out],
            getattr(self, "classification_rules", False),
        )
