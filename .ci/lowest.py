"""Print the lowest versions that setup.cfg declares, as pip's requirements."""

import configparser
import re
from pathlib import Path

# `make test-spark` tries the lowest Spark, and the other extras are for developers.
EXTRAS = ("arrow", "pandas", "excel", "classification", "plot")

setup = configparser.ConfigParser()
setup.read(Path(__file__).parent.parent / "setup.cfg", "utf-8")
extras = (setup["options.extras_require"][name] for name in EXTRAS)
for declared in (setup["options"]["install_requires"], *extras):
    for name, version in re.findall(r"([\w-]+)>=([\d.]+)", declared):
        print(f"{name}=={version}")
