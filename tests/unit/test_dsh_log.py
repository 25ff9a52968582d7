import pytest

from dsh_queue.actors.dsh.log import Reading
from dsh_queue.actors.dsh.wire import Event

NO_BACKEND = 'Error: sandbox mode "workspace-write" is requested but no sandbox backend is usable on this host'


@pytest.mark.parametrize("is_error", [True, False], ids=["a refused command", "a file that quotes it"])
def test_a_computer_without_any_sandbox_is_recognised(is_error):
    """The real DSH cannot be made to say this on a kernel that has Landlock."""
    reading = Reading("request", Event(type="user/message", seq=0, time=0))
    message = {"content": [{"type": "text", "text": NO_BACKEND}], "isError": is_error}
    reading.take(Event(type="tool/result", seq=1, time=0, data={"message": message}))
    assert reading.transcript.shell_refused == is_error
