"""The build step that bundles the board into web/static/, so that every wheel carries it."""

import shutil
import subprocess
from pathlib import Path

from setuptools.command.build_py import build_py
from setuptools.errors import ExecError

WEB = Path(__file__).resolve().parent.parent / "web"


class BuildWithBoard(build_py):
    def finalize_options(self) -> None:
        super().finalize_options()
        # Setuptools takes every folder for a package, even in node_modules, which `npm ci` is about to replace.
        self.packages = [name for name in self.packages if not name.startswith("dsh_queue.web.")]

    def run(self) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise ExecError("building dsh-queue needs Node.js 20 or later, and npm is not on PATH")
        # The bundle needs none of the checkers. A checkout, which is installed editable, does.
        checkers = "--include=dev" if self.editable_mode else "--omit=dev"
        subprocess.run([npm, "ci", checkers, "--no-audit", "--no-fund"], cwd=WEB, check=True)
        subprocess.run([npm, "run", "build"], cwd=WEB, check=True)
        # Files from an earlier build would otherwise stay in the wheel after they were deleted from the source.
        shutil.rmtree(Path(self.build_lib) / "dsh_queue", ignore_errors=True)
        super().run()
