"""Running the real `dsh-queue` with a test's own code loaded into its process first."""

import sys
from pathlib import Path


def program_that_first_runs(source, folder):
    """An executable to give to `Service` as its `program`. `source` may import from `tests`."""
    program = folder / "dsh-queue"
    lines = [
        f"#!{sys.executable}",
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!r})",
        source,
        "from dsh_queue.api.cli import main",
        "sys.exit(main())",
    ]
    program.write_text("\n".join(lines))
    program.chmod(0o700)
    return program
