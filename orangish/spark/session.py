"""A Spark session on this machine, for trying things out."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any

from orangish.errors import MissingDependency
from orangish.spark import modules

_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    "spark.driver.host": _LOOPBACK,
    "spark.driver.bindAddress": _LOOPBACK,
    "spark.ui.enabled": "false",
}


def local_session(master: str = "local[*]", config: Mapping[str, Any] | None = None) -> Any:
    """Start Spark on this machine, or return the session that is already running.

    It listens on the loopback address, has no web UI, and runs its tasks in this Python
    environment. For that it sets the environment variables ``SPARK_LOCAL_IP`` and
    ``PYSPARK_PYTHON``, unless they are set. On a real cluster, use the session that you have.

    Parameters
    ----------
    master : str, default ``"local[*]"``
        For executors in processes of their own, ``"local-cluster[executors,cores,megabytes]"``.
    config : dict, optional
        Further Spark settings.

    Returns
    -------
    pyspark.sql.SparkSession
    """
    builder = modules.sql().SparkSession.builder.master(master)
    os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        return builder.config(map={**_SETTINGS, **(config or {})}).getOrCreate()
    except modules.spark_errors().PySparkRuntimeError as error:
        if "JAVA_GATEWAY_EXITED" not in str(error):
            raise
        raise MissingDependency(
            "Spark could not start Java. Install Java 17 or later (on Debian, the package "
            "default-jre-headless), and put it on PATH or in JAVA_HOME, which is now "
            f"{os.environ.get('JAVA_HOME', 'not set')}. If it is there, Spark's own message "
            "on standard error gives the cause."
        ) from error
