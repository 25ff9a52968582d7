import stat

import pytest

from dsh_queue.actors.host.files import write_atomically


def test_a_symlink_is_followed_and_only_the_owner_can_read_the_file(tmp_path):
    (real := tmp_path / "real").write_text("old")
    (link := tmp_path / "link").symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)


@pytest.mark.parametrize("step", ["os.fsync", "os.replace"])
def test_a_failure_leaves_the_old_file_and_no_other(tmp_path, monkeypatch, step):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    (target := tmp_path / "file").write_text("old")
    monkeypatch.setattr(step, disk_full)
    with pytest.raises(OSError, match="No space left"):
        write_atomically(target, b"new")
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "old")
