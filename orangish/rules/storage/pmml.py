"""Rules as an AssociationModel of PMML 4.4, the Data Mining Group's format for scoring engines."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Iterator
from numbers import Integral
from pathlib import Path
from xml.parsers import expat

import attrs
import numpy as np

from orangish.common.writing import replacing
from orangish.engine.lists import ItemLists
from orangish.engine.rules.generation import distinct_sets
from orangish.errors import FormatError, InvalidValue
from orangish.formats.files.text import File
from orangish.items.vocabulary import Vocabulary
from orangish.rules.arrays import RuleArrays
from orangish.rules.kinds import kind_of
from orangish.rules.measures import are_possible
from orangish.rules.storage.frames import checked_rules
from orangish.rules.storage.vocabulary_json import vocabulary_from_json, vocabulary_to_json

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WEIGHTS = "sumOfWeights"  # an Extension of ours, since numberOfTransactions is a whole number
_VOCABULARY = "vocabulary"  # another, by which raw numbers fall into bins, and items into groups

_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<PMML version="4.4" xmlns="http://www.dmg.org/PMML-4_4">
 <Header><Application name="orangish"/></Header>
 <DataDictionary numberOfFields="2">
  <DataField name="transaction" optype="categorical" dataType="string"/>
  <DataField name="item" optype="categorical" dataType="{kind}"/>
 </DataDictionary>
 <AssociationModel functionName="associationRules" numberOfTransactions="{n}"
  minimumSupport="{support!r}" minimumConfidence="{confidence!r}"
  numberOfItems="{n_items}" numberOfItemsets="{n_sets}" numberOfRules="{n_rules}">{extension}
  <MiningSchema>
   <MiningField name="transaction" usageType="group"/>
   <MiningField name="item" usageType="active"/>
  </MiningSchema>
  <Output>
"""
_OUTPUT = (
    '   <OutputField name="{0}" optype="{1}" dataType="{2}" feature="{0}"'
    ' algorithm="exclusiveRecommendation" rank="1" rankBasis="confidence"/>\n'
)


def save_pmml(arrays: RuleArrays, path: Path) -> None:
    kind_of(arrays.vocabulary).check_has_rows("PMML")
    if (
        np.ndim(arrays.n_examples)
        or not arrays.at_first_level().all()
        or not (are_possible(*arrays.counts) & (arrays.n_applies_left > 0)).all()
    ):
        raise InvalidValue(
            "PMML needs rules that were all counted on the same rows at one level, and whose left "
            "sides occur there. Count them with evaluate, or save them as .parquet."
        )
    with replacing(path) as file:
        file.writelines(
            line.encode()
            for line in _lines(attrs.evolve(arrays, examples=None).with_only_used_items())
        )


def _lines(arrays: RuleArrays) -> Iterator[str]:
    # This imports urllib and ssl, which would slow every start.
    from xml.sax.saxutils import quoteattr

    items = arrays.used_items().tolist()
    labels = [arrays.vocabulary.labels[item] for item in items]
    texts = list(map(str, labels))
    if len(set(texts)) < len(texts) or _NOT_XML.search("".join(texts)):
        raise InvalidValue(
            "PMML cannot hold these labels: two are the same as text, or one has a control "
            "character. Save the rules as .parquet."
        )
    sides, ids = distinct_sets(arrays.sides)
    left, right, both, n = arrays.counts
    shares = np.zeros(len(sides))
    shares[ids[arrays.left]], shares[ids[arrays.right]] = left / n, right / n
    support, confidence, lift = map(arrays.measure, ("support", "confidence", "lift"))
    is_whole = all(isinstance(label, Integral) and not isinstance(label, bool) for label in labels)
    extensions = {_WEIGHTS: repr(float(arrays.n_examples))} if both.dtype.kind == "f" else {}
    if arrays.vocabulary.columns or arrays.vocabulary.implied is not None:
        extensions[_VOCABULARY] = json.dumps(vocabulary_to_json(arrays.vocabulary))
    yield _OPENING.format(
        kind="integer" if labels and is_whole else "string",
        n=round(arrays.n_examples),
        support=float(support.min(initial=1)),
        confidence=float(confidence.min(initial=1)),
        n_items=len(items),
        n_sets=len(sides),
        n_rules=len(arrays),
        extension="".join(
            f'\n  <Extension name="{name}" value={quoteattr(value)}/>'
            for name, value in extensions.items()
        ),
    )
    yield _OUTPUT.format("consequent", "categorical", "string")
    yield from (
        _OUTPUT.format(name, "continuous", "double") for name in ("confidence", "support", "lift")
    )
    yield "  </Output>\n"
    for item, text in zip(items, texts, strict=True):
        # Without a field of its own, scoring engines take what precedes an "=" for one.
        field = f' field="item" category={quoteattr(text)}' if "=" in text else ""
        yield f'  <Item id="{item}" value={quoteattr(text)}{field}/>\n'
    listed = sides.tuples(range(len(arrays.vocabulary)))
    for id, (side, share) in enumerate(zip(listed, shares.tolist(), strict=True)):
        members = "".join(f'<ItemRef itemRef="{item}"/>' for item in side)
        yield f'  <Itemset id="{id}" support="{share!r}">{members}</Itemset>\n'
    columns = ids[arrays.left], ids[arrays.right], support, confidence, np.nan_to_num(lift)
    line = (
        '  <AssociationRule antecedent="{}" consequent="{}" support="{!r}" confidence="{!r}"'
        ' lift="{!r}"/>\n'
    )
    yield from map(line.format, *(column.tolist() for column in columns))
    yield " </AssociationModel>\n</PMML>\n"


@attrs.define
class _Model:
    """What the elements of a file say, gathered as they are parsed."""

    elements: list[str] = attrs.field(factory=list)  # the root, and each kind of model
    n_examples: float = 0
    is_weighted: bool = False
    vocabulary: Vocabulary | None = None
    field_types: dict[str, str] = attrs.field(factory=dict)
    has_numbers: bool = False
    labels: dict[str, Hashable] = attrs.field(factory=dict)
    sets: list[list[str]] = attrs.field(factory=list)
    set_supports: list[float] = attrs.field(factory=list)
    set_of_id: dict[str, int] = attrs.field(factory=dict)
    rules: list[tuple[float, ...]] = attrs.field(factory=list)

    def start(self, tag: str, given: dict[str, str]) -> None:
        tag = tag.rpartition(" ")[2]  # without its namespace, which names the version
        if tag == "AssociationRule":
            sides = (self.set_of_id[given[side]] for side in ("antecedent", "consequent"))
            numbers = float(given["support"]), float(given["confidence"])
            self.rules.append((*sides, *numbers, float(given.get("lift", "nan"))))
        elif tag == "ItemRef":
            self.sets[-1].append(given["itemRef"])
        elif tag == "Itemset":
            self.set_of_id[given["id"]] = len(self.sets)
            self.sets.append([])
            self.set_supports.append(float(given.get("support", "nan")))
        elif tag == "Item":
            value = given.get("mappedValue", given["value"])
            self.labels[given["id"]] = (
                int(value) if self.has_numbers and value == given["value"] else value
            )
        elif tag == "DataField":
            self.field_types[given["name"]] = given.get("dataType", "")
        elif tag == "MiningField" and given.get("usageType", "active") == "active":
            self.has_numbers = (
                len(self.field_types) <= 2 and self.field_types.get(given["name"]) == "integer"
            )
        elif tag == "Extension" and given.get("name") == _WEIGHTS:
            self.n_examples, self.is_weighted = float(given["value"]), True
        elif tag == "Extension" and given.get("name") == _VOCABULARY:
            self.vocabulary = vocabulary_from_json(json.loads(given["value"]))
        elif not self.elements or "functionName" in given:
            self.elements.append(tag)
            if tag == "AssociationModel":
                self.n_examples = int(given["numberOfTransactions"])


def load_pmml(path: Path) -> tuple[RuleArrays, list[str]]:
    model, parser = _Model(), expat.ParserCreate(namespace_separator=" ")

    def refuse_doctype(*_: object) -> None:
        raise ValueError("it has a DOCTYPE, which could declare entities")

    parser.StartElementHandler, parser.StartDoctypeDeclHandler = model.start, refuse_doctype
    with File(str(path)).open() as stream:
        try:
            parser.ParseFile(stream)
            if model.elements == ["PMML", "AssociationModel"]:
                return _rules(model)
        except (
            expat.ExpatError,
            ValueError,
            LookupError,
            OverflowError,
            TypeError,
            RecursionError,
        ) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise FormatError(f"{path} cannot be read as PMML: {cause.rstrip('.')}.") from None
    kinds = " and ".join(model.elements[model.elements[0] == "PMML" :][:3]) or "no model"
    raise FormatError(f"{path} holds {kinds}, and only PMML with one AssociationModel has rules.")


def _rules(model: _Model) -> tuple[RuleArrays, list[str]]:
    vocabulary = model.vocabulary or Vocabulary.of_labels(dict.fromkeys(model.labels.values()))
    item_of = {id: vocabulary.item_by_text[str(label)] for id, label in model.labels.items()}
    sides = ItemLists.of([item_of[id] for id in side] for side in model.sets).normalized()
    lefts, rights, support, confidence, lift = np.array(model.rules).reshape(-1, 5).T
    lefts, rights, stated = lefts.astype(int), rights.astype(int), np.array(model.set_supports)
    with np.errstate(all="ignore"):
        left = np.where(np.isnan(stated[lefts]), support / confidence, stated[lefts])
        right = np.where(np.isnan(stated[rights]), confidence / lift, stated[rights])
    counts, notes = np.array([left, right, support]) * model.n_examples, []
    if not np.isfinite(counts).all() or (len(support) and not 0 < model.n_examples < 2**53):
        raise ValueError(
            "the counts of its rules do not follow from it. They need numberOfTransactions, and a "
            "lift or the supports of the itemsets"
        )
    if not model.is_weighted:
        if (abs(counts - np.rint(counts)) > 1e-3).any():
            notes.append("The file's measures were rounded, so the counts may be slightly off.")
        counts = np.rint(counts.clip(-1, 2**53)).astype(np.int64)
    arrays = RuleArrays(
        vocabulary, sides, lefts, rights, counts[0], counts[1], counts[2], model.n_examples
    )
    return checked_rules(arrays), notes
