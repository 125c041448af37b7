"""The array that `Table.column` returns."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orangish.data.value import Value
from orangish.errors import InvalidValue
from orangish.items.variables import Descriptor


class ColumnCells(np.ndarray[Any, Any]):
    """A column's numbers, which can also be compared with its values' names.

    A discrete column holds positions, and NumPy would find no position equal to any text. So
    ``column == "young"`` would silently select no row.
    """

    variable: Descriptor

    @classmethod
    def of(cls, variable: Descriptor, cells: NDArray[Any]) -> NDArray[Any]:
        if cells.dtype.kind == "O":
            return cells
        column = cells.view(cls)
        column.variable = variable
        return column

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", {}))  # a slice is of the same column

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(self._plain, options["out"]))
        return getattr(ufunc, method)(*map(self._plain, inputs), **options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is np.isin:
            return function(*map(self._plain, inputs), **options)
        return super().__array_function__(function, types, inputs, options)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce__(self) -> Any:
        return self.of, (self.variable, np.asarray(self))

    def _plain(self, operand: Any) -> Any:
        """The operand with the column's own number in place of each name of a value."""
        if isinstance(operand, ColumnCells):
            return np.asarray(operand)
        if np.asarray(operand).dtype.kind != "U":
            return operand
        return np.vectorize(self._number_of, [float])(operand)

    def _number_of(self, text: str) -> float:
        value = Value(self.variable, str(text))
        if value.is_special():
            raise InvalidValue(
                f"Unknown cells of {self.variable.name!r} do not equal {text!r}. Test for "
                "column < 0 if it is discrete, and else with numpy.isnan."
            )
        return float(value)
