"""Small boards in other tools' formats, and helpers for checking the result of importing them."""

import json

MARCH, APRIL, MAY = (f"2026-0{month}-01T10:00:00.000Z" for month in (3, 4, 5))


def issue(id, after=(), **fields):
    edges = [{"depends_on_id": other, "type": "blocks"} for other in after]
    usual = {"title": f"About {id}", "priority": 2, "created_at": MARCH, "updated_at": MARCH}
    return {"id": id, "issue_type": "task", **usual, "dependencies": edges, **fields}


def beads(world, *issues, path=".beads/issues.jsonl"):
    return str(world.write(path, "".join(json.dumps(each) + "\n" for each in issues)))


def task_master(world, *tasks, path="tasks.json", **metadata):
    return str(world.write(path, json.dumps({"tasks": tasks, "metadata": metadata})))


def counts(result):
    return result["created"], result["updated"], result["unchanged"], len(result["skipped"])


def codes(remarks):
    return [(remark["code"], remark["id"]) for remark in remarks]


def ready(client):
    found = client.task_list(ready=True, limit=1000)
    assert found["total"] == len(found["items"])
    return {task["title"].removeprefix("About ") for task in found["items"]}


def backlog(world, *tasks, statuses=None, folder="backlog"):
    """Write a Backlog.md folder. Each task is its header, plus a `place` if not in `tasks`."""
    world.write(
        f"{folder}/config.yml", f"statuses: {json.dumps(statuses or [], ensure_ascii=False)}\n"
    )
    for number, task in enumerate(tasks):
        header = {"title": task["id"], "status": "To Do", **task}
        name = f"{header.pop('place', 'tasks')}/{task['id']} - {number}.md"
        world.write(f"{folder}/{name}", f"---\n{json.dumps(header, ensure_ascii=False)}\n---\n")
    return str(world.repo / folder)


def statuses(client):
    """Return each task's status, by title."""
    tasks = client.task_list(all=True, limit=1000)["items"]
    found = {task["title"].removeprefix("About "): task["status"] for task in tasks}
    assert len(found) == len(tasks)
    return found
