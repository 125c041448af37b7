import socket

import pytest

from orangish.spark import local_session

_SHORT_LIVED_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="session")
def connect_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def spark(connect_port, tmp_path_factory):
    """Two executors in processes of their own, and a Spark Connect server."""
    config = {
        "spark.driver.maxResultSize": "3m",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": connect_port,
        "spark.driver.extraJavaOptions": _SHORT_LIVED_JVM,
        "spark.executor.extraJavaOptions": _SHORT_LIVED_JVM,
        "spark.locality.wait": 0,
        "spark.log.level": "FATAL",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse"),
        "spark.task.maxFailures": 2,
        "spark.ui.showConsoleProgress": "false",
    }
    if pytest.importorskip("pyspark").__version__ >= "4":
        config["spark.plugins"] = "org.apache.spark.sql.connect.SparkConnectPlugin"
    session = local_session("local-cluster[2,1,2048]", config)
    java = session.sparkContext._gateway.proc
    yield session
    session.stop()
    java.stdin.close()  # the JVM exits when this pipe ends
    java.wait()
