"""Cross-compile the kernels for Windows with Zig: windows_build.py PYTHON_FOLDER PACKAGE_FOLDER.

The C files are those that the build for Linux left in build/.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

python, package = map(Path, sys.argv[1:])
(library,) = (python / "libs").glob("python3?*.lib")


def build(module: Path) -> None:
    source, target = "build" / module.with_suffix(".c"), package / module.with_suffix(".pyd")
    newest = max(each.stat().st_mtime for each in (source, Path("orangish/engine/native.h")))
    if not target.exists() or target.stat().st_mtime < newest:
        flags = ["-target", "x86_64-windows-gnu", "-DMS_WIN64", "-shared", "-O2", "-s", "-w"]
        folders = [f"-I{python}/include", "-Iorangish/engine"]
        compiler = [sys.executable, "-m", "ziglang", "cc"]
        subprocess.run([*compiler, *flags, *folders, source, library, "-o", target], check=True)


with ThreadPoolExecutor(cpu_count()) as threads:
    list(threads.map(build, [Path("orangish/_cython_support"), *Path("orangish").rglob("*.pyx")]))
