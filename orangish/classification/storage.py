"""The versioned JSON file of a model. docs/saved-models.md describes it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from orangish.classification.antecedents import Antecedents
from orangish.classification.features import Feature
from orangish.common.writing import replacing
from orangish.engine.classification.conditions import ALWAYS, Condition
from orangish.errors import FileAccessError, FormatError, InvalidType, InvalidValue, MissingFile
from orangish.items.variables import Binned, Discrete

if TYPE_CHECKING:
    from orangish.classification.base import Fitted, RuleModel

FORMAT, FORMAT_VERSION = "orangish model", 1


def save_model(model: RuleModel, path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise InvalidValue(f"Cannot write {path}: a model's name must end in .json.")
    fitted, sides = model._fitted, model._fitted.antecedents
    rules = zip(sides.sides, fitted.labels.tolist(), fitted.counts.tolist(), strict=True)
    state = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "model": type(model).__name__,
        "options": {name: _option_to_json(value) for name, value in model.get_params().items()},
        "columns": fitted.columns,
        "are_named": hasattr(model, "feature_names_in_"),
        "target": _variable_to_json(fitted.class_var),
        "classes": getattr(model, "classes_", np.empty(0)).tolist(),
        "class_type": getattr(model, "classes_", np.empty(0)).dtype.str,
        "class_sizes": fitted.sizes.tolist(),
        "features": [
            {"column": each.column, "kind": each.kind, **_variable_to_json(each.variable)}
            | {"tells_missing": each.tells_missing, "gaps": each.gaps, "decimal": each.decimal}
            for each in sides.features
        ],
        "rules": [
            {
                "if": [[each.column, list(each.codes)] for each in side],
                "class": label,
                "counts": counts,
            }
            for side, label, counts in rules
        ],
        "learnt": {
            name.lstrip("_"): np.asarray(getattr(model, name)).tolist() for name in model.saved
        },
        "notes": list(map(str, fitted.notes)),
    }
    state = json.loads(json.dumps(state, default=_plain))
    lines = (
        f" {json.dumps(name)}: {_laid_out(value)}"
        for name, value in (state | {"crc32": _checksum(state)}).items()
    )
    with replacing(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def _laid_out(value: Any) -> str:
    """A line for each feature and rule."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"  {json.dumps(each)}" for each in value) + "\n ]"
    return json.dumps(value)


def _checksum(state: Any) -> str:
    return f"{zlib.crc32(json.dumps(state, sort_keys=True, separators=(',', ':')).encode()):08x}"


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InvalidType(f"Only text and numbers can be saved in a model, and not {value!r:.60}.")


def _option_to_json(value: Any) -> Any:
    if isinstance(value, Mapping):  # JSON's keys are text, and classes need not be
        return {"pairs": list(value.items())}
    return None if isinstance(value, np.random.RandomState) else value


def _variable_to_json(variable: Discrete) -> dict[str, Any]:
    own = {"cuts": variable.cuts} if isinstance(variable, Binned) else {"values": variable.values}
    return {"name": variable.name, **own}


def _variable_from_json(state: Any) -> Discrete:
    name = str(state["name"])
    return Binned(name, state["cuts"]) if "cuts" in state else Discrete(name, state["values"])


def load_model(
    path: Path, kinds: Mapping[str, type[RuleModel]], make_fitted: type[Fitted]
) -> RuleModel:
    try:
        state = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise MissingFile(f"There is no file {path}.") from None
    except OSError as error:
        raise FileAccessError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is no saved model, or is damaged ({error!s:.100}).") from None
    if not isinstance(state, dict) or state.get("format") != FORMAT:
        raise FormatError(f"{path} holds no model that orangish saved.")
    if state.get("version") != FORMAT_VERSION:
        raise FormatError(
            f"{path} has format version {state.get('version')!s:.20}, and this orangish "
            f"reads up to version {FORMAT_VERSION}. "
            "If a newer orangish saved it, upgrade to load it."
        )
    try:
        if state.pop("crc32") != _checksum(state):
            raise ValueError("it fails its checksum")
        return _restored(state, kinds[state["model"]], make_fitted)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FormatError(f"{path} is damaged ({error!s:.100}). Save the model again.") from error


def _restored(state: Any, kind: type[RuleModel], make_fitted: type[Fitted]) -> RuleModel:
    options = state["options"].items()
    model = kind(
        **{name: dict(own["pairs"]) if isinstance(own, dict) else own for name, own in options}
    )
    for name in model.saved:
        setattr(model, name, np.array(state["learnt"][name.lstrip("_")]))
    if state["classes"]:
        model.classes_ = np.array(state["classes"], state["class_type"])
    if (columns := state["columns"]) is not None:
        model.n_features_in_ = len(columns)
    if state["are_named"]:
        model.feature_names_in_ = np.array(columns, object)
    features = [
        Feature(
            each["column"],
            each["kind"],
            _variable_from_json(each),
            each["tells_missing"],
            each["gaps"],
            each["decimal"],
        )
        for each in state["features"]
    ]
    rules, class_var = state["rules"], _variable_from_json(state["target"])
    conditions = list[Condition]()
    bodies = np.full((len(rules), max([1, *(len(rule["if"]) for rule in rules)])), ALWAYS, np.int32)
    for body, rule in zip(bodies, rules, strict=True):
        for place, (column, codes) in enumerate(rule["if"]):
            known = range(features[range(len(features)).index(column)].n_codes + 1)
            conditions.append(Condition.of(column, map(known.index, codes)))
            body[place] = len(conditions)
    n_classes = len(class_var.values)
    labels = np.array([range(n_classes).index(rule["class"]) for rule in rules], np.int64)
    counts = np.array([rule["counts"] for rule in rules], np.int64).reshape(len(rules), n_classes)
    sizes, sides = (
        np.array(state["class_sizes"], np.int64),
        Antecedents.of(features, conditions, bodies)[0],
    )
    model.restore(make_fitted(sides, columns, class_var, labels, counts, sizes, state["notes"]))
    str(model)  # this fails if what was learnt does not fit the rules
    return model
