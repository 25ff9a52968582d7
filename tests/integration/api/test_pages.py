"""The board's files."""

import pytest


@pytest.mark.parametrize("path", ["", "overlay"])
def test_pages_come_under_a_strict_policy_and_are_revalidated(board, path):
    page = board.http.get(path)
    assert page.headers["Content-Type"] == "text/html; charset=utf-8"
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'self'" in policy and "unsafe" not in policy
    assert page.headers["Cache-Control"] == "no-cache"
    assert board.http.get(path, headers={"If-None-Match": page.headers["ETag"]}).status_code == 304


@pytest.mark.parametrize("name", ["missing.js", "..%2fpackage.json", "%2e%2e/__init__.py", "%00", "x" * 300])
def test_only_the_boards_own_files_are_served(board, name):
    assert board.http.get(f"static/{name}").status_code == 404


@pytest.mark.parametrize("path", ["/", "/dsh-todo-queue"])
def test_the_bare_address_leads_to_the_board(board, path):
    reply = board.http.get(f"http://127.0.0.1:{board.port}{path}")
    assert reply.headers["Location"] == "./dsh-todo-queue/"


def test_the_way_to_dsh_says_when_there_is_none(board):
    assert board.http.get("dsh").json()["code"] == "offline"
