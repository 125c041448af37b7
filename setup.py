"""The compiled extensions and the bundled data. Package metadata is in setup.cfg."""

import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Python validates and kernels trust their input.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}

FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0"]

# Without this module, every other one would compile its own copy of Cython's support code.
SHARED = "orangish._cython_support"

# The bundled data is built into the package, as the extensions are. Mapping its folder in setup.cfg
# would turn an editable install into an import hook, which type checkers cannot follow.
shutil.copytree("datasets", "orangish/datasets", dirs_exist_ok=True)

kernels = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=["orangish/engine"],
        depends=["orangish/engine/native.h"],
        extra_compile_args=FLAGS,
    )
    for source in sorted(Path("orangish").rglob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        [*kernels, Extension(SHARED, [], extra_compile_args=FLAGS)],
        build_dir="build",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
