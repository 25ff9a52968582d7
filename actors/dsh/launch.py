"""How the DSH in DeepSeek's wheel is started, and how it says that it is ready."""

import re
from collections.abc import Iterable
from pathlib import Path

WHEEL_REPAIR = Path(__file__).with_name("wheel_repair.yml")
LAUNCH_URL = re.compile(r"(http://127\.0\.0\.1:\d+/\?token=[\w-]+)\s")


def executable() -> Path | None:
    """None on a platform that DeepSeek ships no wheel for."""
    try:
        from deepseek_harness_runtime import bundled_runtime_path  # type: ignore[import-untyped]

        return Path(bundled_runtime_path())
    except (ImportError, FileNotFoundError):
        return None


def command(port: int, patches: Iterable[Path] = ()) -> list[str]:
    patch_flags = [word for patch in (WHEEL_REPAIR, *patches) for word in ("--patch", str(patch))]
    return [str(executable()), "--profile", "web", *patch_flags, "--no-open", "--port", str(port)]


def scripted_environment(model_url: str) -> dict[str, str]:
    """Variables under which DSH talks to the scripted model and to nothing else."""
    return {
        "DEEPSEEK_API_KEY": "scripted",
        "DEEPSEEK_BASE_URL": model_url,
        "DEEPSEEK_SEARCH_BASE_URL": model_url,
        "DSH_TELEMETRY_DISABLED": "1",
    }


def launch_url_in(output: str) -> str | None:
    """The address, token included, that DSH prints once it is listening."""
    found = LAUNCH_URL.search(output)
    return found[1] if found else None
