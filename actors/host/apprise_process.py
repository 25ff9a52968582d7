"""A program that reads one request on standard input, hands it to Apprise, and prints what came of it.

Apprise runs in a process of its own because it blocks, loads over a hundred plugins, and logs addresses. This way it
can be killed, costs the service no memory, and writes nothing to service.log.
"""

import json
import re
import sys
from typing import Any
from urllib.parse import unquote, urlsplit

import apprise
import requests

ANSWER_CHARACTERS = 300
SHORTEST_SECRET = 4


def send(address: str, title: str, body: str) -> dict[str, object]:
    # No logo, whose address a receiver would fetch, and no redirect, which would carry the secret elsewhere.
    asset = apprise.AppriseAsset(app_id="dsh-queue", image_url_mask="", image_url_logo="", http_redirects=False)
    sender, responses = apprise.Apprise(asset=asset), _record_responses()
    if service := apprise.Apprise.instantiate(address, asset=asset):
        sender.add(service)
    result = sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT)
    last = responses[-1] if responses else None
    answer = " ".join(entry.message for entry in result.logs()) if last is None else last.text
    return {
        "ok": bool(result) and not any(map(_has_error_code, responses)),
        "status": 0 if last is None else last.status_code,
        "answer": _masked(" ".join(answer.split()), address)[:ANSWER_CHARACTERS],
    }


def _record_responses() -> list[requests.Response]:
    """Apprise says only whether it succeeded. What the receiver answered can be seen only where it is received."""
    responses: list[requests.Response] = []
    original = requests.Session.send

    def send_and_record(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> Any:
        if urlsplit(request.url or "").hostname in ("localhost", "127.0.0.1", "::1"):
            options["proxies"] = {}  # a proxy's loopback is not this computer's
        responses.append(original(session, request, **options))
        return responses[-1]

    requests.Session.send = send_and_record  # type: ignore[method-assign, assignment]
    return responses


def _has_error_code(response: requests.Response) -> bool:
    """DingTalk and WeCom refuse with HTTP 200 and an `errcode`, which Apprise does not read."""
    try:
        return bool(response.json()["errcode"])
    except (ValueError, KeyError, TypeError):
        return False


def _masked(text: str, address: str) -> str:
    """A receiver may repeat its topic or key. Any part of the address could be that, even the one where a host goes."""
    parts = re.split(r"[/:@?&=#]", address.partition("://")[2])
    for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
        if len(part) >= SHORTEST_SECRET:
            text = text.replace(part, "***")
    return text


def main() -> None:
    request = json.load(sys.stdin.buffer)
    if "check" in request:
        print(json.dumps([apprise.Apprise.instantiate(address) is not None for address in request["check"]]))
    else:
        print(json.dumps(send(**request)))


if __name__ == "__main__":
    main()
