"""Running orangish on the executors, and bringing its errors back."""

from __future__ import annotations

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import orangish
from orangish import errors
from orangish.engine.running import Runner
from orangish.extras import require
from orangish.spark import modules

Batches = Iterator[Any]  # of pyarrow.RecordBatch
Work = Callable[[Batches], Batches]

_OWN_ERROR = re.compile(r"orangish\.errors\.([A-Z]\w+): (.+)")
_INSTALL = (
    "Install the driver's version of orangish, with the extra 'spark', on every executor, and "
    "point PYSPARK_PYTHON at that environment. It is compiled, so --py-files cannot ship it."
)

_checked: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # the sessions whose executors work


def map_batches(frame: Any, work: Work, schema: Any) -> Any:
    """`frame.mapInArrow`, with a clear error from any executor that lacks this orangish."""
    payload, version = pickle.dumps(work), orangish.__version__
    complaint = f"orangish.errors.MissingDependency: An executor has {{}}. {_INSTALL}"

    # Spark pickles a nested function by value, so this one runs where orangish cannot be imported.
    def task(batches: Batches) -> Batches:
        try:
            from orangish import __version__ as installed
        except ImportError as error:
            raise ImportError(complaint.format(f"no working orangish ({error})")) from None
        if installed != version:
            raise ImportError(complaint.format(f"orangish {installed}, not {version}"))
        loaded: Work = pickle.loads(payload)
        return loaded(batches)

    return frame.mapInArrow(task, schema)


def check_executors(session: Any) -> None:
    """Try one small task, so that a bad installation is reported before any long job."""
    if _checked.get(session) == orangish.__version__:
        return
    try:
        with own_errors():
            map_batches(session.range(1, numPartitions=1), iter, "id long").collect()
    except modules.spark_errors().PythonException as error:  # Spark's worker needs PyArrow first
        cause = re.findall(r"^\S*(?:Error|Exception): .+", str(error), re.MULTILINE)[-1:]
        raise errors.MissingDependency(
            f"An executor cannot run Python tasks ({''.join(cause)}). {_INSTALL}"
        ) from error
    _checked[session] = orangish.__version__


def collect_arrow(frame: Any) -> Any:
    """`frame.toArrow()`, which Spark 3.5 lacks."""
    if hasattr(frame, "toArrow"):
        return frame.toArrow()
    schema = require("pyspark.sql.pandas.types", "Mining on Spark").to_arrow_schema(frame.schema)
    return modules.arrow().Table.from_pylist([row.asDict() for row in frame.collect()], schema)


@contextmanager
def own_errors() -> Iterator[None]:
    """Spark reports a task's error as text. Raise those of orangish again as what they were."""
    try:
        yield
    except Exception as error:  # of Spark's own kinds or, under Spark 3.5, of Py4J's
        if isinstance(error, errors.OrangishError):
            raise
        if own := _OWN_ERROR.search(str(error)):
            raise getattr(errors, own[1])(own[2]) from None
        raise


def task_runner() -> Runner:
    """Use the cores that Spark gave this task, and no more."""
    context = require("pyspark", "Mining on Spark").TaskContext.get()
    return Runner(threads=context.cpus() if context else 1, progress=False)
