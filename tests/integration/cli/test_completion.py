import os
import subprocess

import pytest

from tests.support import DSH_QUEUE
from tests.support.waiting import DEADLINE
from tests.unit.importing.boards import board, row

TYPED = "dsh-queue show yk2"


@pytest.fixture
def todo_with_shell_syntax(cli, tmp_path):
    cli("import", "-", stdin=board(row("yk234", workspace=str(tmp_path))))
    cli("edit", "yk234", "--title", "修 it `a` \\$(b)")
    yield
    cli("rm", "yk234")


@pytest.mark.usefixtures("todo_with_shell_syntax")
@pytest.mark.parametrize(
    ("shell", "asking", "offered"),
    [
        ("zsh", {}, '"yk234":"修 it a b"'),
        ("fish", {"_TYPER_COMPLETE_FISH_ACTION": "get-args"}, "yk234\t修 it a b\n"),
        ("powershell", {"_TYPER_COMPLETE_WORD_TO_COMPLETE": "yk2"}, "yk234:::修 it a b\n"),
    ],
)
def test_an_id_is_offered_with_only_the_words_of_its_title(cli, shell, asking, offered):
    completed = cli.in_subprocess(_DSH_QUEUE_COMPLETE=f"complete_{shell}", _TYPER_COMPLETE_ARGS=TYPED, **asking)
    assert offered in completed.stdout


@pytest.mark.usefixtures("todo_with_shell_syntax")
def test_installed_completion_completes_an_id_in_a_new_bash(cli, tmp_path):
    def bash(script):
        env = cli.environment(HOME=str(tmp_path), PATH=os.path.dirname(DSH_QUEUE) + os.pathsep + os.environ["PATH"])
        return subprocess.run(
            ["bash", "-c", script], env=env, capture_output=True, text=True, timeout=DEADLINE, check=True
        ).stdout

    bash("dsh-queue --install-completion && true")  # a lone command would replace bash, leaving no shell to detect
    offered = bash(
        f"source ~/.bashrc; COMP_WORDS=({TYPED}); COMP_CWORD=2; "
        "read -r _ _ _ _ function _ < <(complete -p dsh-queue); $function dsh-queue; echo ${COMPREPLY[@]}"
    )
    assert offered == "yk234\n"
