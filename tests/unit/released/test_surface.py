"""A program written against a release keeps working. Each file in `surface/` is written once and never edited."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.unit.released import describe

RELEASES = sorted(Path(__file__).with_name("surface").glob("*.json"))
LOWER_BOUNDS, UPPER_BOUNDS = ("minimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")


@pytest.fixture(params=RELEASES, ids=lambda file: file.stem)
def released(request):
    return json.loads(request.param.read_text("utf-8"))


class SchemaComparison:
    """Finds what an old client could send that is no longer taken, or relied on that is no longer sent."""

    def __init__(self, old_document, new_document):
        self.old, self.new = (each["components"]["schemas"] for each in (old_document, new_document))
        self._compared = set()

    def breaks(self, old, new, where, *, is_input):
        if "$ref" in old:
            if (key := (old["$ref"], json.dumps(new), is_input)) in self._compared:
                return  # a schema can contain itself
            self._compared.add(key)
            old = self.old[old["$ref"].rpartition("/")[2]]
        if "$ref" in new:
            new = self.new[new["$ref"].rpartition("/")[2]]
        if "anyOf" in old or "anyOf" in new:
            yield from self._alternative_breaks(old, new, where, is_input)
            return
        for word in ("type", "const", *(["default", "pattern"] if is_input else [])):
            if old.get(word) != new.get(word):
                yield f"{where}: {word} was {old.get(word)!r} and is {new.get(word)!r}"
        if lost := set(old.get("enum", ())) - set(new.get("enum", old.get("enum", ()))):
            yield f"{where}: {sorted(lost)} are gone"
        if is_input and self._is_stricter(old, new):
            yield f"{where}: takes less than it did"
        was_required, is_required = set(old.get("required", ())), set(new.get("required", ()))
        for name in is_required - was_required if is_input else was_required - is_required:
            yield f"{where}.{name}: {'now required' if is_input else 'no longer always sent'}"
        for name, schema in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.breaks(schema, new["properties"][name], f"{where}.{name}", is_input=is_input)
            else:
                yield f"{where}.{name}: gone"
        if "items" in old:
            yield from self.breaks(old["items"], new.get("items", {}), f"{where}[]", is_input=is_input)

    def _alternative_breaks(self, old, new, where, is_input):
        olds, news = old.get("anyOf", [old]), new.get("anyOf", [new])
        for each in olds:
            yield from min((list(self.breaks(each, other, where, is_input=is_input)) for other in news), key=len)
        if not is_input and {"type": "null"} in news and {"type": "null"} not in olds:
            yield f"{where}: can now be null"

    @staticmethod
    def _is_stricter(old, new):
        return (
            ("enum" in new and "enum" not in old)
            or any(word in new and new[word] > old.get(word, float("-inf")) for word in LOWER_BOUNDS)
            or any(word in new and new[word] < old.get(word, float("inf")) for word in UPPER_BOUNDS)
        )


def api_breaks(old, new):
    schemas = SchemaComparison(old, new)
    for path, methods in old["paths"].items():
        for method, was in methods.items():
            where = f"{method} {path}"
            if not (now := new["paths"].get(path, {}).get(method)):
                yield f"{where}: gone"
                continue
            parameters = {each["name"]: each["schema"] for each in now["parameters"]}
            for each in was["parameters"]:
                yield from schemas.breaks(each["schema"], parameters.get(each["name"], {}), where, is_input=True)
            bodies = [(answer, now["responses"][status], False) for status, answer in was["responses"].items()]
            bodies += [(was["requestBody"], now["requestBody"], True)] if "requestBody" in was else []
            for old_body, new_body, is_input in bodies:
                for kind, content in old_body["content"].items():
                    schema = new_body["content"][kind]["schema"]
                    yield from schemas.breaks(content["schema"], schema, where, is_input=is_input)
    for frame in ("SnapshotFrame", "UpdateFrame", "PongFrame"):
        yield from schemas.breaks(schemas.old[frame], schemas.new[frame], frame, is_input=False)


def python_breaks(old, new, where):
    for part in ("parameters", "fields"):
        was, now = old.get(part, {}), new.get(part, {})
        for name, each in was.items():
            if name not in now or each.get("kind") != now[name].get("kind") or each["optional"] > now[name]["optional"]:
                yield f"{where}({name}) is gone or stricter"
        if part in old:
            added = (name for name, each in now.items() if name not in was and not each["optional"])
            yield from (f"{where}({name}) is new and required" for name in added)
    positional = [name for name, each in old.get("parameters", {}).items() if each["kind"].startswith("POSITIONAL")]
    if positional != list(new.get("parameters", {}))[: len(positional)]:
        yield f"{where}: its arguments have moved"
    for name, member in old.get("members", {}).items():
        if name in new["members"]:
            yield from python_breaks(member, new["members"][name], f"{where}.{name}")
        else:
            yield f"{where}.{name} is gone"


def test_the_released_routes_and_frames_are_a_subset_of_ours(released):
    assert list(api_breaks(released["openapi"], describe.openapi.document())) == []


@pytest.mark.parametrize(
    ("schema", "damage"),
    [
        ("TodoView", lambda schema: schema["properties"].pop("errorCode")),
        ("UpdateFrame", lambda schema: schema["properties"]["revision"].update(type="string")),
        ("Create", lambda schema: schema["required"].append("note")),
        ("Configure", lambda schema: schema["properties"]["maxReview"].update(maximum=5)),
        ("Hold", lambda schema: schema["properties"]["reason"]["enum"].remove("window")),
    ],
)
def test_the_comparison_notices_a_break(released, schema, damage):
    damaged = json.loads(json.dumps(released["openapi"]))
    damage(damaged["components"]["schemas"][schema])
    assert list(api_breaks(released["openapi"], damaged))


def test_every_released_command_and_flag_stays(released):
    commands = describe.describe_commands()
    for name, was in released["commands"].items():
        now = commands[name]
        assert set(was["options"]) <= set(now["options"]), name
        assert len(now["required"]) <= len(was["required"]) and now["arguments"] >= was["arguments"], name


def test_every_released_python_name_imports_from_where_it_did(released):
    for module, names in released["python"].items():
        now = describe.describe_module(module, list(names))
        assert [each for name in names for each in python_breaks(names[name], now[name], f"{module}.{name}")] == []


def test_the_module_that_dsh_profiles_name_still_runs():
    said = subprocess.check_output([sys.executable, "-P", "-m", "dsh_queue.api.cli", "--version"], text=True)
    assert said.startswith("dsh-queue ")
