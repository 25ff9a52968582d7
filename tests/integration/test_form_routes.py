"""Resolving and completing the directories that people type."""

import os

import pytest

from tests.support import Service


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("typed")
    for name in ("shop/web", "Shed", "商店", ".secret"):
        (home / name).mkdir(parents=True)
    (home / "shopping.txt").touch()
    (home / "link").symlink_to(home / "shop")
    (home / "loop").symlink_to(home / "loop")
    os.mkdir(os.fsencode(home) + b"/sh\xff")
    return home


@pytest.fixture(scope="module")
def service(home, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service") / "home", env={"HOME": str(home)}) as service:
        yield service


def ask(service, route, typed):
    return service.http.get(f"v1/{route}", params={"path": typed}).json()


@pytest.mark.parametrize("typed", ["~/shop", "~/shop/", " ~/shop/web/.. ", "~/link"])
def test_every_spelling_of_a_directory_gives_its_real_path(service, home, typed):
    assert ask(service, "directory", typed)["directory"] == str(home / "shop")


@pytest.mark.parametrize(
    ("typed", "code"),
    [("~/gone", "no-directory"), ("~/shopping.txt", "no-directory"), ("~/loop", "no-directory"), ("a\0", "bad-text")],
)
def test_what_is_not_a_directory_is_refused(service, typed, code):
    assert ask(service, "directory", typed)["code"] == code


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("~", ["shop", "Shed", "商店"]),  # the link comes first, and stands for the shop
        ("~/sh", ["Shed", "shop"]),
        ("~/shop/", ["shop/web"]),
        ("~/.s", [".secret"]),
        ("~/gone/", []),
        ("~/shopping.txt/", []),
    ],
)
def test_a_half_typed_path_is_completed_with_folders(service, home, typed, names):
    assert ask(service, "folders", typed)["folders"] == [str(home / name) for name in names]
