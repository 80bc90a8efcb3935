"""The operations over plain HTTP."""


def test_an_operation_answers_as_its_command_does(team):
    token = team.token("ana")
    added = team.hub.request("POST", "/api/v1/task_add", {"title": "Zoë's café"}, token)
    shown = team.hub.request("POST", "/api/v1/task_show", {"task": added.json["id"]}, token)
    assert shown.json == team.world.ok("task", "show", "T-1")
    assert team.hub.request("POST", "/api/v1/nothing", b"{").code == "invalid_token"
