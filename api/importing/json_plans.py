"""Plans in JSON: Task Master's tasks.json, Ralph's prd.json, and the output of `gh issue list --json`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, model_validator

from dsh_queue.actors.rules.commands import Input, validate
from dsh_queue.actors.rules.refusal import Refusal
from dsh_queue.api.importing.listing import Item, Listing, ReadOptions, excerpt
from dsh_queue.api.importing.report import ListFormat
from dsh_queue.api.importing.statuses import add_or_skip, is_closed


def _as_list(given: object) -> list[object]:
    return [each for each in given if each is not None] if isinstance(given, list) else [given]


_Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class _Entry(Input):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "", [], {})}


class _Task(_Entry):
    id: str = ""
    title: str
    description: str = ""
    details: str = ""
    test_strategy: str = ""
    acceptance_criteria: _Texts = ()
    status: str = ""
    dependencies: _Texts = Field((), validation_alias=AliasChoices("dependencies", "dependsOn", "depends_on"))
    subtasks: tuple["_Task", ...] = ()


class _Story(_Entry):
    id: str = ""
    title: str = ""
    description: str = ""
    acceptance_criteria: _Texts = ()
    steps: _Texts = ()
    notes: _Texts = ()
    priority: float | str = ""
    passes: bool = False
    status: str = ""
    dependencies: _Texts = Field((), validation_alias=AliasChoices("dependencies", "dependsOn", "depends_on"))


class _Issue(_Entry):
    number: str = ""
    title: str
    body: str = ""
    state: str = ""
    closed: bool = False
    url: str = ""


_E = TypeVar("_E", bound=_Entry)


def parse_json(text: str) -> Any:
    try:
        # The hooks change nothing, but calling Python lets the event loop's thread run while a large file is parsed.
        return json.loads(
            text,
            object_hook=lambda fields: fields,
            parse_int=lambda digits: int(digits),
            parse_float=lambda digits: float(digits),
        )
    except json.JSONDecodeError as error:
        raise Refusal("bad-file", f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise Refusal("bad-file", "the JSON is nested too deeply, or holds a number that is too long") from None


def kind_of_plan(plan: object) -> ListFormat | None:
    if isinstance(plan, dict) and "todos" not in plan:
        return "ralph" if _stories_in(plan) is not None else "taskmaster" if _tags_in(plan) else None
    if isinstance(plan, list) and plan and isinstance(plan[0], dict):
        return (
            "ralph"
            if "passes" in plan[0]
            else "github"
            if plan[0].keys() & {"number", "body", "url", "title"}
            else None
        )
    return None


def read_task_master(text: str, options: ReadOptions) -> Listing:
    listing, tags = Listing(options, "item"), _tags_in(parse_json(text))
    filled = [tag for tag, tasks in tags.items() if tasks]
    chosen = options.tag or (filled[0] if len(filled) == 1 else "master")
    if chosen not in tags:
        choice = f"Choose one of its tags with --tag: {excerpt(', '.join(tags), 200)}" if tags else "It has no tasks"
        raise Refusal("bad-file", f'the file has no Task Master list called "{excerpt(chosen)}". {choice}')
    if others := [tag for tag in filled if tag != chosen]:
        named = excerpt(", ".join(others), 200)
        listing.remark(0, f'only the tag "{excerpt(chosen)}" is read. Use --tag to read another: {named}')
    for place, task in _entries(listing, _Task, tags[chosen]):
        keys = (task.id, *(f"{task.id}.{subtask.id}" for subtask in task.subtasks)) if task.id else ()
        item = Item(line=place, title=task.title, note=_task_note(task), keys=keys, waits_for=task.dependencies)
        if task.status == "review":  # in Task Master, the work is done and waits to be reviewed
            listing.skip(item, "in review")
        else:
            add_or_skip(listing, item, task.status, shorten_title=True)
        is_skipped = task.status == "review" or is_closed(task.status)
        for subtask in task.subtasks:
            if is_skipped and not is_closed(subtask.status):
                listing.remark(place, f"an open subtask of a skipped task, so skipped: {excerpt(subtask.title)}")
            elif not is_skipped and is_closed(subtask.status):
                listing.remark(place, f"a closed subtask, so not in the note: {excerpt(subtask.title)}")
    return listing


def _task_note(task: _Task) -> str:
    subtasks = (f"{each.title}\n{_task_note(each)}".strip() for each in task.subtasks if not is_closed(each.status))
    return _paragraphs(
        task.description,
        task.details,
        task.test_strategy and f"Test strategy: {task.test_strategy}",
        _bullets("Acceptance criteria", task.acceptance_criteria),
        _bullets("Subtasks", subtasks),
    )


def read_ralph(text: str, options: ReadOptions) -> Listing:
    listing = Listing(options, "item")
    stories = list(_entries(listing, _Story, _stories_in(parse_json(text))))
    if all(isinstance(story.priority, float) for _, story in stories):  # Ralph takes the lowest number first
        stories.sort(key=lambda each: float(each[1].priority))
    for place, story in stories:
        note = _paragraphs(
            story.description if story.title else "",
            _bullets("Acceptance criteria", story.acceptance_criteria),
            _bullets("Steps", story.steps),
            *story.notes,
        )
        title, keys = story.title or story.description, (story.id,) if story.id else ()
        item = Item(line=place, title=title, note=note, keys=keys, waits_for=story.dependencies)
        add_or_skip(listing, item, "done" if story.passes else story.status, shorten_title=True)
    return listing


def read_github(text: str, options: ReadOptions) -> Listing:
    listing, issues = Listing(options, "item"), parse_json(text)
    for place, issue in _entries(listing, _Issue, issues):
        keys = (f"#{issue.number}",) if issue.number else ()
        item = Item(line=place, title=issue.title, note=issue.body.replace("\r\n", "\n"), keys=keys, issue=issue.url)
        add_or_skip(listing, item, "closed" if issue.closed else issue.state)
    if not any("body" in issue for issue in issues):
        listing.remark(0, "the todos have no notes. For those, use `gh issue list --json number,title,body,state,url`")
    return listing


def _stories_in(plan: object) -> list[object] | None:
    if isinstance(plan, dict):
        plan = next((plan[name] for name in ("userStories", "user_stories", "stories") if name in plan), None)
    return plan if isinstance(plan, list) else None


def _tags_in(plan: object) -> dict[str, list[object]]:
    """Task Master keeps a list of tasks for each tag. Its older files hold one list and no tags."""
    if not isinstance(plan, dict):
        return {}
    tags = {"master": plan} if isinstance(plan.get("tasks"), list) else plan
    return {tag: each["tasks"] for tag, each in tags.items() if isinstance(each, dict) and _has_tasks(each)}


def _has_tasks(tag: dict[str, object]) -> bool:
    return isinstance(tag.get("tasks"), list)


def _entries(listing: Listing, model: type[_E], given: object) -> Iterator[tuple[int, _E]]:
    if not isinstance(given, list):
        raise Refusal("bad-file", "the JSON does not hold the list of tasks that this format has")
    unread: dict[str, object] = {}
    for place, each in enumerate(given, start=1):
        try:
            entry = validate(model, each)
        except Refusal as refusal:
            raise listing.refusal(place, refusal) from None
        unread |= entry.model_extra or {}
        yield place, entry
    if unread:
        listing.remark(0, f"fields that are not read: {excerpt(', '.join(unread), 200)}")


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, texts)))


def _bullets(caption: str, texts: Iterable[str]) -> str:
    lines = [f"- {textwrap.indent(text, '  ').lstrip()}" for text in texts]
    return "\n".join([f"{caption}:", *lines]) if lines else ""
