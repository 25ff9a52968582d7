"""Schemathesis sends every route requests made from the OpenAPI document, valid and not.

None may end in a 500, and every reply must fit its schema. The service has no DSH, so no todo runs. Generated addresses
and commands are left out and generated directories are replaced, and `confinement` blocks whatever that might miss.
"""

import json
import os
import re
import socket
import subprocess
import zlib

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.integration.api.confinement import REPORT
from tests.support import Service
from tests.support.preload import program_that_first_runs
from tests.support.waiting import DEADLINE

EXAMPLES = int(os.environ.get("GENERATED_EXAMPLES", "6"))
"""For each route, valid and again invalid."""
ADDRESS_OR_COMMAND = re.compile("hook|url|notif|address|^check$|checkEnv|command|setup", re.IGNORECASE)
DIRECTORY = re.compile("workspace|director|folder|cwd|path", re.IGNORECASE)


def confined(folder, then=""):
    source = f"from tests.integration.api.confinement import confine; confine({str(folder)!r})\n{then}"
    return program_that_first_runs(source, folder)


def kept_inside(value, folder, ids, name=""):
    """Also turns most generated ids into real ones, so that requests get past `unknown-id`."""
    if isinstance(value, dict):
        harmless = {key: each for key, each in value.items() if not ADDRESS_OR_COMMAND.search(key)}
        return {key: kept_inside(each, folder, ids, key) for key, each in harmless.items()}
    if isinstance(value, list):
        return [kept_inside(each, folder, ids, name) for each in value]
    if not (isinstance(value, str) and value):
        return value
    choice = zlib.crc32(ascii(value).encode())
    if DIRECTORY.search(name):
        return str(folder if choice % 4 else folder / "missing")
    if name == "queueKey":
        return f"workspace:{folder}" if choice % 2 else "global"
    return ids[choice % len(ids)] if name in ("id", "ids", "before", "after") and choice % 5 else value


def test_no_generated_request_ends_in_a_500_or_a_reply_outside_its_schema(tmp_path):
    (work := tmp_path / "work").mkdir()
    statuses = ("pending", "review", "accepted", "failed") * 10
    rows = [{"id": f"todo-{n}", "title": "t", "workspace": str(work), "status": it} for n, it in enumerate(statuses)]
    ids, succeeded = [row["id"] for row in rows], set()
    env = {"HOME": str(tmp_path), "DSH_HOME": str(tmp_path / "dsh"), "TMPDIR": str(tmp_path)}

    with Service(tmp_path / "home", program=confined(tmp_path), env=env) as service, requests.Session() as session:
        session.trust_env, session.max_redirects = False, 0
        service.http.post("v1/import", content=json.dumps({"todos": rows})).raise_for_status()
        schema = schemathesis.openapi.from_dict(
            service.get("v1/openapi.json") | {"security": []}
        )  # always send the token

        def send(case):
            for part in ("body", "query", "path_parameters"):
                setattr(case, part, kept_inside(getattr(case, part), work, ids))
            response = case.call(base_url=service.url, session=session, headers=service.headers, timeout=DEADLINE)
            assert response.status_code != 500, f"{case.as_curl_command()}\n{service.output}"
            case.validate_response(response, checks=[content_type_conformance, response_schema_conformance])
            if response.status_code == 200:
                succeeded.add(case.operation.label)

        seeded = settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        for operation in (result.ok() for result in schema.get_all_operations()):
            takes_input = operation.body or operation.query
            for mode in (GenerationMode.POSITIVE, GenerationMode.NEGATIVE)[: 2 if takes_input else 1]:
                seeded(given(operation.as_strategy(generation_mode=mode))(lambda case: send(case)))()

    assert {"POST /v1/create", "POST /v1/patch", "POST /v1/configure", "GET /v1/todos/{id}"} <= succeeded
    assert "Traceback" not in service.output and REPORT not in service.output


@pytest.mark.parametrize("attempt", ["connect", "run", "write"])
def test_the_confinement_holds(tmp_path, attempt):
    (inside := tmp_path / "inside").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = {
            "connect": f"import socket; socket.socket().connect({listener.getsockname()})",
            "run": "import subprocess; subprocess.run(['true'])",
            "write": f"open({str(tmp_path / 'outside')!r}, 'w')",
        }[attempt]
        ended = subprocess.run([confined(inside, code), "--version"], capture_output=True, text=True)
    assert f"PermissionError: {REPORT}" in ended.stderr
