"""Cross-compile the kernels for Windows with Zig: windows_build.py PYTHON_FOLDER TARGET_FOLDER.

The C files are those that the build for Linux left in build/.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

ZIG = [
    sys.executable,
    "-m",
    "ziglang",
    "cc",
    "-target",
    "x86_64-windows-gnu",
    "-shared",
    "-O2",
    "-s",
]
HEADER = Path("orangish/engine/native.h")

python, folder = map(Path, sys.argv[1:])


def build(source: Path, target: Path, *flags: str | Path) -> None:
    newest = max(each.stat().st_mtime for each in (source, HEADER))
    if not target.exists() or target.stat().st_mtime < newest:
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*ZIG, source, *flags, "-o", target], check=True)


def build_kernel(module: Path) -> None:
    (library,) = (python / "libs").glob("python3?*.lib")
    flags = "-DMS_WIN64", "-w", f"-I{python}/include", f"-I{HEADER.parent}", library
    build("build" / module.with_suffix(".c"), folder / module.with_suffix(".pyd"), *flags)


build(Path(".ci/bcryptprimitives.c"), python / "bcryptprimitives.dll", "-ladvapi32")
with ThreadPoolExecutor(cpu_count()) as threads:
    modules = [Path("orangish/_cython_support"), *Path("orangish").rglob("*.pyx")]
    list(threads.map(build_kernel, modules))
