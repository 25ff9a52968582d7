"""Notes that steer the scripted model, and names that no other test uses."""

import json
import uuid


def unique(stem):
    return f"{stem}-{uuid.uuid4().hex[:8]}"


def tool(name, **arguments):
    return f"@tool {name} {json.dumps(arguments)}"


def write(path, content):
    return tool("write", file_path=path, content=content)


def shell(command, **more):
    return tool("bash", command=command, description="Run it", **more)


def subagent(prompt):
    return tool("subagent", description="Helper", prompt=prompt)


def goal(objective, rounds):
    return tool("create_goal", objective=objective, max_goal_rounds=rounds)


def held_for(reason):
    return lambda todo: todo["hold"] and todo["hold"]["reason"] == reason


def doing(kind):
    return lambda todo: todo["activity"] and todo["activity"]["kind"] == kind


def rounds(service, todo_id):
    return service.get(f"v1/todos/{todo_id}/rounds")["rounds"]
