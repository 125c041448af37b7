"""Print pip's constraints for the lowest versions that setup.cfg declares."""

import configparser
import re
from pathlib import Path

setup = configparser.ConfigParser()
setup.read(Path(__file__).parent.parent / "setup.cfg", "utf-8")
extras = setup["options.extras_require"]
for users in (
    setup["options"]["install_requires"],
    *map(extras.get, extras.keys() - {"test", "docs", "benchmarks"}),
):
    for name, version in re.findall(r"^([\w-]+)(?:\[\w+\])?>=([\d.]+)", users, re.MULTILINE):
        print(f"{name}=={version}")
