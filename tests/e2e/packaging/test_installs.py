"""The product as a user gets it: installed into a new environment, far from the checkout."""

import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support import Service, eventually
from tests.support.process import clean_environment

CHECKOUT = Path(__file__).parents[3]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=clean_environment(PYTHONPATH=""), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new repository of the checkout's files as they are now, without anything that was built."""
    copy = tmp_path_factory.mktemp("repository")
    built = [Path(pattern).name for pattern in (CHECKOUT / ".gitignore").read_text().split()]
    shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".git", *built), dirs_exist_ok=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Copy the checkout"]):
        run(*git, *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """`build` makes the source distribution first and the wheel from that, so this tries both."""
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", dist, cwd=repository)
    return next(dist.glob("*.whl"))


@pytest.fixture
def git_url(repository):
    return f"git+{repository.as_uri()}"


def test_the_wheel_holds_one_package_with_its_board_and_no_sources_of_it(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {tuple(name.split("/")[:2]) for name in names} == {("dsh_queue", part) for part in ("actors", "api", "web")}
    assert {"dsh_queue/web/static/index.html", "dsh_queue/web/bridge/host.js"} <= names
    assert [name for name in names if re.search(r"node_modules|web/board/|\.tsx$", name)] == []


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_installed_copy_runs_a_todo_to_review_on_its_embedded_dsh(source, request, model, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    pinned = ["--constraint", CHECKOUT / "constraints.txt"]
    run(*pip, "install", "--no-compile", *pinned, request.getfixturevalue(source), cwd=tmp_path)

    (work := tmp_path / "work").mkdir()
    program = environment / "bin" / "dsh-queue"
    with Service(tmp_path / "home", model=model, program=program, env={"PYTHONPATH": ""}) as service:
        directive = '@tool write {"file_path": "done.txt", "content": "installed"}'
        service.wait_for(service.create("prove the install", work, note=directive), "review")
        assert (work / "done.txt").read_text() == "installed"
        assert "prove the install" in run(program, "list", "--home", service.home, cwd=work)
        eventually(lambda: service.get(f"http://127.0.0.1:{service.port}/bridge/status")["connected"])
        files = re.findall(r'"(static/[^"]+)"', service.http.get("").text)
        assert files and {service.http.get(name).status_code for name in files} == {200}
    shutil.rmtree(environment)  # 400 MB, and pytest keeps the folders of its last three runs
