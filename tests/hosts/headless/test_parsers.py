"""Parsing hosts' output. The lines are made up, in the formats that the real CLIs print."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treadle.hosts.headless import LANES


def claude_result(text, **more):
    usage = {"inputTokens": 10, "cacheReadInputTokens": 80, "cacheCreationInputTokens": 10}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    spent = {"total_cost_usd": 0.5, "modelUsage": {"m": usage | {"outputTokens": 7}}}
    return result | spent | more


def claude(text):
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "pytest -q"}}
    yield {"type": "system", "subtype": "init", "model": "m"}
    yield {"type": "assistant", "message": {"content": [{"type": "text", "text": "First."}, call]}}
    yield {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    yield claude_result(text)


def codex(text):
    yield {"type": "item.completed", "item": {"type": "error", "message": "Unknown model."}}
    yield {"type": "error", "message": "Reconnecting... 1/5 (rate limit reached)"}
    yield {"type": "item.completed", "item": {"type": "agent_message", "text": "First."}}
    yield {"type": "item.started", "item": {"type": "command_execution", "command": "pytest -q"}}
    if text:
        yield {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    usage = {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 7}
    yield {"type": "turn.completed", "usage": usage}


def gemini(text):
    yield {"type": "init", "model": "m"}
    yield {"type": "message", "role": "user", "content": "The prompt."}
    yield {"type": "message", "role": "assistant", "content": "First.", "delta": True}
    yield {"type": "tool_use", "tool_name": "shell", "parameters": {"command": "pytest -q"}}
    for piece in (text[:3], text[3:]):
        yield {"type": "message", "role": "assistant", "content": piece, "delta": True}
    if not text:
        yield {"type": "error", "message": "The model returned an empty response with no text."}
    stats = {"input_tokens": 100, "cached": 80, "output_tokens": 7}
    yield {"type": "result", "status": "success" if text else "error", "stats": stats}


def opencode(text):
    tokens = {"input": 5, "output": 2, "reasoning": 1, "cache": {"read": 40, "write": 5}}
    yield {"type": "text", "part": {"text": "First."}}
    yield {"type": "tool_use", "part": {"tool": "sh", "state": {"input": {"command": "pytest -q"}}}}
    yield {"type": "step_finish", "part": {"reason": "tool-calls", "tokens": tokens, "cost": 0.25}}
    yield {"type": "step_start"}
    if text:
        yield {"type": "text", "part": {"text": text}}
    last = {"reason": "stop", "tokens": tokens | {"output": 3}, "cost": 0.25}
    yield {"type": "step_finish", "part": last}


def pi_turn(text, reason, output=0, **more):
    usage = {"input": 5, "cacheRead": 40, "cacheWrite": 5, "output": output}
    message = {"role": "assistant", "content": [{"type": "text", "text": text}], "model": "m"}
    message |= {"stopReason": reason, "usage": output and usage | {"cost": {"total": 0.25}}}
    return [{"type": kind, "message": message | more} for kind in ("message_end", "turn_end")]


def pi(text):
    yield from pi_turn("", "error", errorMessage="429 Slow down.")
    yield from pi_turn("First.", "toolUse", 3)
    yield {"type": "tool_execution_start", "toolName": "bash", "args": {"command": "pytest -q"}}
    yield from pi_turn(text, "stop", 4)


TURNS = {"claude": claude, "codex": codex, "gemini": gemini, "opencode": opencode, "pi": pi}


def failure(host, status):
    if host == "claude":
        nothing = {"total_cost_usd": 0, "modelUsage": {}}
        return [claude_result("API Error:\nNo.", is_error=True, api_error_status=status, **nothing)]
    if host == "codex":
        return [{"type": "turn.failed", "error": {"message": f"unexpected status {status}: No."}}]
    if host == "gemini":
        advice = "\nTo increase your limits, request a quota increase" if status == 429 else ""
        error = {"message": f"[API Error: No.]{advice}"}
        return [{"type": "result", "status": "error", "error": error, "stats": {"input_tokens": 0}}]
    if host == "opencode":
        return [{"type": "error", "error": {"data": {"message": "No.", "statusCode": status}}}]
    return pi_turn("", "error", errorMessage=f"{status} No.")


def read(host, records):
    reader = LANES[host].create_parser()
    shown = [reader.feed(json.dumps(record)) for record in records]
    return reader.result, "\n".join(filter(None, shown))


each_host = pytest.mark.parametrize("host", LANES)


@each_host
def test_a_successful_turn_is_parsed(host):
    done, log = read(host, TURNS[host]("All\ndone."))
    assert (done.text, done.error, done.is_out_of_quota) == ("All\ndone.", None, False)
    assert (done.input_tokens, done.output_tokens) == (100, 7)
    assert done.cost_usd == (0.5 if LANES[host].reports_cost else None)
    assert "First.\n> " in log
    assert log.endswith(": pytest -q\nAll\ndone.")
    assert "The prompt." not in log


@each_host
def test_earlier_words_do_not_hide_an_empty_completion(host):
    done, _ = read(host, TURNS[host](""))
    assert (done.text, done.error) == ("", None)


@each_host
def test_a_truncated_stream_is_not_a_success(host):
    records = list(TURNS[host]("Done."))
    assert all(read(host, records[:end])[0].error for end in range(len(records)))


@each_host
@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_an_api_error_is_parsed(host, status):
    done, log = read(host, failure(host, status))
    assert "No." in done.error
    assert "\n" not in done.error
    assert log == f"Error: {done.error}"
    assert done.is_out_of_quota == (status == 429)
    assert (done.input_tokens, done.output_tokens, done.cost_usd) == (None, None, None)


@pytest.mark.parametrize("host", ["opencode", "pi"])
def test_the_cost_is_known_before_the_end(host):
    assert read(host, list(TURNS[host]("Done."))[:4])[0].cost_usd == 0.25


def test_claude_says_when_its_limit_ends():
    limit = {"status": "rejected", "resetsAt": 1_800_000_000}
    event = {"type": "rate_limit_event", "rate_limit_info": limit}
    assert read("claude", [event, *failure("claude", 429)])[0].resumes_at == 1_800_000_000_000
    assert read("claude", [event, *failure("claude", 500)])[0].resumes_at is None


def test_claude_stops_at_its_budget():
    more = {"subtype": "error_max_budget_usd", "is_error": True, "errors": ["Reached the most."]}
    done, _ = read("claude", [claude_result(None, **more)])
    assert (done.is_over_budget, done.error, done.cost_usd) == (True, "Reached the most.", 0.5)


def test_claudes_guess_at_an_unknown_models_price_is_no_cost():
    usage = {"other": {"inputTokens": 5, "costBasis": "unknown"}}
    done, _ = read("claude", [claude_result("Done.", modelUsage=usage)])
    assert (done.input_tokens, done.cost_usd) == (5, None)


@each_host
def test_lines_that_are_no_records_change_nothing(host):
    reader = LANES[host].create_parser()
    for line in ("", "\x1b[2Jplain", "[" * 100_000, "9" * 10_000, "NaN", "null", '{"type": []}'):
        shown = reader.feed(line) or ""
        assert shown.isprintable()
        assert len(shown) <= 500
    assert reader.result == LANES[host].create_parser().result


ODD = st.sampled_from([None, True, -1, 10**400, float("nan"), float("inf"), "\ud800", [[]], {}])


def spoiled(value):
    if isinstance(value, dict):
        return ODD | st.fixed_dictionaries({key: spoiled(item) for key, item in value.items()})
    if isinstance(value, list):
        return ODD | st.tuples(*map(spoiled, value))
    return st.just(value) | ODD


@each_host
def test_any_part_of_a_record_may_be_of_any_type(host):
    records = [*TURNS[host]("Done."), *failure(host, 429)]
    kinds = [spoiled(r).map(lambda s, r=r: with_kind_of(r, s)) for r in records]

    @given(st.tuples(*kinds))
    def check(stream):
        done, log = read(host, stream)
        json.dumps([vars(done), log], allow_nan=False, ensure_ascii=False).encode()

    check()


def with_kind_of(record, other):
    return other | {"type": record["type"]} if isinstance(other, dict) else other
