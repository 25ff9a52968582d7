"""The notification settings, and the outbox of what has not been sent yet."""

from typing import Literal, get_args

from dsh_queue.actors.rules.record import Millis, record

Event = Literal["needs", "review", "failed", "hold", "drained"]
Language = Literal["en", "zh"]

EVENTS: tuple[Event, ...] = get_args(Event)
WEBHOOK = "webhook"


@record
class NotifySettings:
    urls: tuple[str, ...] = ()
    """Masked, as in `ntfy://***3f2a91c0`, because an address is a secret. Send one back as it is to keep it."""
    events: tuple[Event, ...] = EVENTS
    board_url: str = ""
    """Where links lead. Empty means the service's own address, which works only on its computer."""
    language: Language = "en"


@record
class OutboxItem:
    """An event is saved with no receiver, in the commit that causes it. The notifier replaces it with an item for each
    receiver that wants it, and deletes each of those once it has been sent."""

    id: str
    event: Event
    at: Millis
    todo_id: str = ""
    receiver: str = ""
    """`WEBHOOK`, or one of `NotifySettings.urls`."""
    title: str = ""
    body: str = ""
    """For the webhook, the JSON to send."""
    report_since: Millis = 0
    """If set, the report from then until `at` is the body."""


@record
class Delivery:
    """What came of one attempt to notify one address."""

    ok: bool
    """The receiver took it. Whether it then showed it to anyone cannot be known."""
    at: Millis = 0
    status: int = 0
    """Of the receiver's last HTTP answer; 0 if there was none."""
    answer: str = ""
    """The start of that answer's body, or else what went wrong. Parts of the address are masked in it."""


@record
class ReceiverStatus:
    url: str
    waiting: int
    """How many events have not been sent to it yet."""
    last: Delivery | None
    """The latest attempt since the service started."""
