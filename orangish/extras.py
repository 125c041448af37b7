"""Optional dependencies, imported on first use."""

import importlib
from typing import Any

from orangish.errors import MissingDependency

_EXTRA_OF = {
    "matplotlib": "plot",
    "networkx": "plot",
    "pandas": "pandas",
    "plotly": "plot",
    "pyarrow": "arrow",
    "pyspark": "spark",
    "python_calamine": "excel",
    "sklearn": "classification",
    "xlsxwriter": "excel",
}


def require(module: str, purpose: str) -> Any:
    """Import an optional module, or say which extra `purpose` (as in "Reading Parquet") needs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        extra = _EXTRA_OF[package]
        raise MissingDependency(
            f"{purpose} needs {package}, which comes with the extra '{extra}'. "
            f"In a clone of orangish, run: pip install '.[{extra}]'"
        ) from error
    except ImportError as error:
        if "failed to map segment" in str(error):  # the loader's words for a lack of memory
            raise MemoryError from None
        remedy = "Upgrade it, NumPy, SciPy and pandas together."
        if "pyarrow requires NumPy 2" in str(error):  # which its metadata does not tell pip
            remedy = 'To keep this NumPy, run: pip install "pyarrow<26"'
        raise MissingDependency(
            f"{purpose} needs {module}, which is installed but cannot be imported ({error}). "
            + remedy
        ) from error
