"""Check that the README's install lines need no compiler on any platform and Python that it names.

Nothing is installed: uv resolves as if it ran there. Usage: python .ci/platforms.py PATH_TO_UV
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]

# Each platform is uv's name for it and, on a Mac, the oldest macOS. The number in manylinux is glibc's.
LOCKED_PYTHONS = "3.11", "3.12", "3.13", "3.14", "3.15"
LOCKED_PLATFORMS = (
    ("x86_64-manylinux_2_34", ""),
    ("aarch64-manylinux_2_39", ""),
    ("aarch64-apple-darwin", "14.0"),
    ("x86_64-pc-windows-msvc", ""),
)
# The releases of Qt and numba that have wheels for these end at Python 3.13.
OLDER_PYTHONS = "3.11", "3.12", "3.13"
OLDER_PLATFORMS = (
    ("x86_64-manylinux_2_28", ""),
    ("aarch64-manylinux_2_31", ""),
    ("x86_64-apple-darwin", "13.0"),
)


def failures(line: str, command: list[str], platforms: tuple, pythons: tuple) -> int:
    count = 0
    for (platform, macos), python in product(platforms, pythons):
        target = ["--only-binary", ":all:", "--python-platform", platform, "--python-version", python]
        environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
        result = subprocess.run([*command, *target], env=environment, capture_output=True, text=True)
        if result.returncode:
            print(f"{line} fails on {platform} with Python {python}:\n{result.stderr}", file=sys.stderr)
            count += 1
    return count


def main(uv: str) -> None:
    with TemporaryDirectory() as folder:
        lock, empty = f"{folder}/pylock.toml", f"{folder}/env"
        # With the dev group, because `uv run` installs that too.
        export = ["export", "--project", str(ROOT), "--locked", "--no-emit-project", "--output-file", lock]
        subprocess.run([uv, *export, "--quiet"], check=True, stdout=subprocess.DEVNULL)
        subprocess.run([uv, "venv", "--quiet", empty], check=True)
        install = [uv, "pip", "install", "--quiet", "--dry-run", "--python", empty]
        # Like pip, which the line for older platforms uses, take no pre-release.
        unlocked = [*install, "--prerelease", "disallow", "-r", str(ROOT / "pyproject.toml")]
        count = failures("The lock", [*install, "-r", lock], LOCKED_PLATFORMS, LOCKED_PYTHONS)
        count += failures("The line for older platforms", unlocked, OLDER_PLATFORMS, OLDER_PYTHONS)
    if count:
        sys.exit(f"{count} combinations of platform and Python lack a wheel.")
    print("Every platform and Python has wheels.")


if __name__ == "__main__":
    main(sys.argv[1])
