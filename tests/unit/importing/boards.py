"""Board files as the two plugins write them."""

import json


def row(name, **changes):
    return {
        "id": f"todo-{name}",
        "title": f"Todo {name}",
        "note": "",
        "queue": "workspace",
        "workspace": "/nowhere/shop",
        "status": "pending",
        "createdAt": 1_700_000_000_001,
        "updatedAt": 1_700_000_000_002,
        "startedAt": 0,
        "messageSentAt": 0,
        "reviewAt": 0,
        "acceptedAt": 0,
        "sessionId": "",
        "sourceSessionId": "",
        "attempts": 0,
        "error": "",
        "feedback": [],
        "notBefore": 0,
    } | changes


def full_row(name, **changes):
    """Every field differs from its default."""
    return (
        row(
            name,
            note="两行\n[b]of note[/b] 🙂",
            queue="global",
            status="accepted",
            startedAt=1_700_000_000_003,
            messageSentAt=1_700_000_000_004,
            reviewAt=1_700_000_000_005,
            acceptedAt=1_700_000_000_006,
            sessionId="session-ran",
            sourceSessionId="session-planned",
            attempts=2,
            feedback=[{"text": "再短一点", "at": 1_700_000_000_007}],
            notBefore=1_700_000_000_008,
        )
        | changes
    )


def older_row(name, **changes):
    return {
        "id": name,
        "title": f"Older {name}",
        "note": "",
        "dir": "\\nowhere\\shop",
        "dirPath": "/nowhere/Shop",
        "mode": "newSession",
        "aiDone": False,
        "verified": False,
        "order": 0,
        "schedule": "",
        "images": [],
        "runIn": {"kind": "session", "id": "session-planned"},
        "sourceSessionId": "session-planned",
        "runSessionId": "",
        "dispatchedAt": 0,
        "lostAt": 0,
        "lostReason": "",
        "createdAt": 1_700_000_000_001,
        "updatedAt": 1_700_000_000_002,
    } | changes


def board(*rows, **top):
    return json.dumps({"version": 1, "seq": len(rows), "todos": rows} | top, indent=2)
