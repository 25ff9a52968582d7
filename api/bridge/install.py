"""Putting the plugin into a DSH profile, and taking it out again.

The plugin's files are copied into the profile. DSH then boots even if this Python package is moved or removed, and its
panel can say that the service is gone.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from stat import S_IMODE

from yaml import Node

from dsh_queue.actors.dsh.launch import WHEEL_REPAIR
from dsh_queue.actors.host.files import OWNER_ONLY, write_atomically
from dsh_queue.actors.rules.record import Json
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.bridge import manifest
from dsh_queue.api.bridge.patch_file import (
    NotAPatchFile,
    Script,
    field,
    inserted_by,
    rows_of,
    text_field,
    with_rows,
    without_rows,
)
from dsh_queue.api.home import LINK_FILE
from dsh_queue.api.home import dsh_home as locate_dsh_home

PLUGIN = "dsh-queue-bridge"
"""The plugin's package name, its folder, and the id of its row."""
ORIGINAL_PLUGIN = "dsh-todo-queue"
PATCH_FILE = "cordis.patch.yml"
INSTALLS_FILE = "installs.json"
"""In the home folder: the DSH profiles that the plugin was put into."""
REPAIR_IS_GONE = (
    "Warning: a repair for the DSH in DeepSeek's Python wheel was removed too. Without it, version 0.2.1rc2 of that "
    f'wheel shows only "Failed to load plugins". If that is your DSH, start it with: --patch "{WHEEL_REPAIR}"'
)


def install(dsh_home: Path | None, home: Path) -> list[str]:
    profile = _web_profile(dsh_home)
    patch = profile / PATCH_FILE
    with _refusing_trouble_with(patch):
        _refuse_beside_original(profile)
        theirs = _without_our_rows(_read(patch))
        # -P keeps DSH's working directory, which is somebody's project, off the module path.
        command = [sys.executable, "-P", "-m", "dsh_queue.api.cli", "serve", "--home", str(home), "--for-bridge"]
        ours = [*_wheel_repair_rows(theirs), _plugin_row({"home": str(home), "command": command})]
        patched = with_rows(theirs, ours)
        rows_of(patched)  # A patch file that does not parse would stop DSH from booting.
        _copy_plugin(profile / PLUGIN)
        _record(home, _installs(home) | {profile})
        _write(patch, patched)
    return [
        f"Installed the TODO board in {profile}.",
        "Start DSH, or restart it if it is running, and choose TODO board in its sidebar.",
    ]


def uninstall(dsh_home: Path | None, home: Path) -> list[str]:
    profile = _web_profile(dsh_home)
    patch = profile / PATCH_FILE
    with _refusing_trouble_with(patch):
        text = _read(patch)
        theirs = _without_our_rows(text)
        if theirs != text:
            _write(patch, theirs)
        if (profile / PLUGIN).exists():
            shutil.rmtree(profile / PLUGIN)
        if profile in _installs(home):
            _record(home, _installs(home) - {profile})
    if theirs == text:
        return [f"The TODO board is not installed in {profile}."]
    if not is_installed(home):
        (home / LINK_FILE).unlink(missing_ok=True)  # or the next start would wait for this DSH for ever
    had_repair = any(_is_our_repair(row) for row in rows_of(text))
    return [
        f"Removed the TODO board from {profile}.",
        f"Your todos are still in {home}.",
        *[REPAIR_IS_GONE] * had_repair,
    ]


def is_installed(home: Path) -> bool:
    """Whether some DSH will hand its address to the service on `home`. The user may have edited the profile since."""
    return any(_serves(profile, home) for profile in _installs(home))


def bridge_patch(home: Path) -> Path:
    """Write a `--patch` file that loads the plugin into the embedded DSH, which starts no service."""
    patch = home / "bridge.patch.yml"
    _copy_plugin(home / PLUGIN)
    _write(patch, with_rows("", [_plugin_row({"home": str(home)})]))
    return patch


def _web_profile(dsh_home: Path | None) -> Path:
    return locate_dsh_home(dsh_home).resolve() / "profiles" / "web"


def _plugin_row(config: Json) -> Json:
    # DSH reads a relative name from beside the patch file.
    return {"insert": [{"id": PLUGIN, "name": f"./{PLUGIN}/host.js", "config": config}]}


def _wheel_repair_rows(theirs: str) -> list[Json]:
    """DSH from DeepSeek's wheel shows no page at all without this row. In any other build it does nothing."""
    (repair,) = rows_of(WHEEL_REPAIR.read_text("utf-8"))
    target = text_field(repair, "id")
    if any(text_field(row, "id") == target and field(row, "disabled") for row in rows_of(theirs)):
        return []  # The user has a repair of their own, or has switched the row off.
    script = f"/* {PLUGIN} */ Boolean(process.pkg) && {text_field(repair, 'disabled')}"
    return [{"id": target, "disabled": Script(script)}]


def _our_entries(text: str) -> list[Node]:
    return [entry for row in rows_of(text) for entry in inserted_by(row) if text_field(entry, "id") == PLUGIN]


def _is_ours(row: Node) -> bool:
    return (
        [text_field(entry, "id") for entry in inserted_by(row)] == [PLUGIN]
        or text_field(row, "id") == PLUGIN  # What DSH's plugin page writes to switch the plugin off.
        or _is_our_repair(row)
    )


def _is_our_repair(row: Node) -> bool:
    return text_field(row, "disabled").startswith(f"/* {PLUGIN} */")


def _without_our_rows(text: str) -> str:
    theirs = without_rows(text, _is_ours)
    if _our_entries(theirs):
        raise NotAPatchFile(f"{PLUGIN} shares an insert list with other plugins; take it out of that list first")
    return theirs


def _serves(profile: Path, home: Path) -> bool:
    try:
        configs = [field(entry, "config") for entry in _our_entries(_read(profile / PATCH_FILE))]
    except (OSError, UnicodeError, NotAPatchFile):
        return False
    return any(config and text_field(config, "home") == str(home) for config in configs)


def _refuse_beside_original(profile: Path) -> None:
    refusal = f"The {ORIGINAL_PLUGIN} plugin is in this profile, and both would run your todos. Nothing was changed."
    afterwards = "Then run install again. Your todos are taken over at the first start."
    if f'"{ORIGINAL_PLUGIN}"' in _read(profile / "package.json"):
        how = f"Remove it with: dsh plugin --profile web remove {ORIGINAL_PLUGIN}"
        raise Refusal("wrong-state", f"{refusal}\n{how}\n{afterwards}")
    for patch in (profile / PATCH_FILE, profile.parent.parent / PATCH_FILE):
        with _refusing_trouble_with(patch):
            names = [text_field(entry, "name") for row in rows_of(_read(patch)) for entry in inserted_by(row)]
        if any(ORIGINAL_PLUGIN in Path(name).parts for name in names):
            raise Refusal("wrong-state", f"{refusal}\nRemove its row from {patch}\n{afterwards}")


def _copy_plugin(folder: Path) -> None:
    for source in files("dsh_queue.web").joinpath("bridge").iterdir():
        if source.name.endswith(".js") or source.name == "package.json":
            _write(folder / source.name, source.read_text("utf-8"))
    _write(folder / "manifest.json", json.dumps({"prompt": manifest.PROMPT, "tool": manifest.TOOL}, indent=2))


def _installs(home: Path) -> set[Path]:
    try:
        return {Path(profile) for profile in json.loads((home / INSTALLS_FILE).read_bytes())["profiles"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _record(home: Path, profiles: set[Path]) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _write(home / INSTALLS_FILE, json.dumps({"profiles": sorted(map(str, profiles))}))


def _read(path: Path) -> str:
    return path.read_bytes().decode() if path.exists() else ""


def _write(path: Path, text: str) -> None:
    """Replace the file in one step, since a running DSH watches it. A symlink and the file's mode are kept."""
    path = path.resolve()
    if path.exists() and path.read_bytes() == text.encode():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(), mode=S_IMODE(path.stat().st_mode) if path.exists() else OWNER_ONLY)


@contextmanager
def _refusing_trouble_with(patch: Path) -> Iterator[None]:
    try:
        yield
    except (NotAPatchFile, UnicodeError) as error:
        raise Refusal("bad-file", f"Cannot use {patch}: {error}. Nothing was changed.") from None
    except OSError as error:
        raise Refusal("storage", f"Cannot update the DSH profile: {error}") from None
