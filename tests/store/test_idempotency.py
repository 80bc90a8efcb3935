from support.world import refused


def test_repeating_any_write_returns_the_first_result_and_writes_nothing(world):
    ann = world.client("ann")
    writes = [
        lambda: ann.task_add("Once", key="k"),
        lambda: ann.task_update("T-0001", title="Twice", expected_rev=1, key="k"),
        lambda: ann.task_note("T-0001", "seen", key="k"),
        lambda: ann.claim(next=True, touches=["new"], key="k"),
        lambda: ann.report("testing", key="k"),
        lambda: ann.release("T-0001", let_go=True, key="k"),
    ]
    results = [write() for write in writes]
    world.write("new", "The claim's path would now be resolved differently.")
    before = world.snapshot()
    assert [write() for write in writes] == results
    assert world.snapshot() == before
    assert ann.task_show("T-0001")["rev"] == 5


def test_a_key_used_with_other_arguments_is_a_conflict(world):
    operator = world.client()
    operator.task_add("Once", key="k")
    before = world.snapshot()
    with refused("idempotency_conflict"):
        operator.task_add("Other", key="k")
    with refused("idempotency_conflict"):
        operator.task_add("Once", priority=0, key="k")
    assert world.snapshot() == before


def test_a_key_belongs_to_one_project_actor_and_operation(world):
    ann, elsewhere = world.client("ann"), world.client("ann", world.make_repo("other"))
    elsewhere.init()
    assert ann.task_add("Ann's", key="k")["id"] == "T-0001"
    assert ann.task_add("Ann's", key="K")["id"] == "T-0002"
    assert world.client("bob").task_add("Bob's", key="k")["title"] == "Bob's"
    assert elsewhere.task_add("Elsewhere", key="k")["title"] == "Elsewhere"
    assert ann.task_note("T-0001", "seen", key="k")["rev"] == 2


def test_a_refusal_is_not_remembered(world):
    (task,), ann, bob = world.add(), world.client("ann"), world.client("bob")
    ann.claim(task)
    with refused("held"):
        bob.claim(task, key="k")
    with refused("held"):
        bob.claim(task, ask=True, key="k")
    ann.release(task, let_go=True)
    assert bob.claim(task, key="k")["task"]["assignee"] == "bob"


def test_a_key_holds_across_processes_and_interfaces(world):
    first = world.client().task_add("Once", key="k")
    assert world.ok("task", "add", "Once", "--key", "k") == first
    ran = world.cli("--json", "--key", "k", "task", "add", "Other")
    assert (ran.status, ran.json["error"]["code"]) == (3, "idempotency_conflict")
