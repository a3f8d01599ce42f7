import json
import socket
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from llm_server import CHILDREN, LlmServer, Raw, completion, leaves_of, refusal, sensible
from support import SMALL, TAXONOMY

import kgtax
from kgtax.augmentation.answers import read_answer
from kgtax.cache import cache_folder

EXPECTED = sorted(name for leaf in ("Buses", "Flooding", "Libraries") for name in CHILDREN[leaf])
HTML = Raw(200, "<html><body>Please sign in</body></html>", (("Content-Type", "text/html"),))
FAULTS = {
    "429": lambda body: Raw(429),
    "500": lambda body: Raw(500),
    "prose": lambda body: completion("I'm sorry, I can't help with that."),
    "empty": lambda body: completion(None, "length"),
    "html": lambda body: HTML,
    "error with 200": lambda body: refusal(200, "overloaded"),
    "broken json": lambda body: Raw(200, '{"choices": ['),
}


@pytest.fixture
def run(cli, llm, tmp_path):
    def augment(*options):
        outcome = cli("augment", TAXONOMY, "-o", tmp_path / "out.ttl", *SMALL, *llm.options, *options)
        written = (tmp_path / "out.ttl").exists()
        return outcome, written and sorted(c.label for c in kgtax.read_taxonomy(tmp_path / "out.ttl").proposed)

    return augment


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_outlasted(run, llm, fault):
    tries = Counter()

    def reply(body):
        tries[leaves_of(body)[0]] += 1
        return FAULTS[fault](body) if tries[leaves_of(body)[0]] <= 2 else sensible(body)

    llm.reply = reply
    outcome, labels = run()
    assert (outcome.status, labels) == (0, EXPECTED)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_branch_is_reported_and_only_it_is_asked_again(run, llm, fault):
    llm.reply = lambda body: FAULTS[fault](body) if "Buses" in leaves_of(body) else sensible(body)
    outcome, labels = run()
    assert outcome.status == 4 and "Transport > Public transport" in outcome.err
    assert labels == sorted(CHILDREN["Flooding"] + CHILDREN["Libraries"])
    llm.reply, llm.requests = sensible, []
    outcome, labels = run()
    assert (outcome.status, labels, len(llm.requests)) == (0, EXPECTED, 1)


def test_the_leaves_that_a_cut_answer_lacks_are_asked_again(run, llm):
    def reply(body):
        whole = json.loads(sensible(body).body)["choices"][0]["message"]["content"]
        return completion(whole[:20], "length") if leaves_of(body)[0] == "Air quality" else completion(whole)

    llm.reply = reply
    outcome, labels = run()
    assert (outcome.status, labels) == (0, EXPECTED)


def test_refused_parameters_are_left_out(run, llm):
    def reply(body):
        if "max_tokens" in body:
            return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in body:
            return refusal(400, "Unsupported value: 'temperature'")
        return refusal(400, "bad request") if "response_format" in body else sensible(body)

    llm.reply = reply
    outcome, labels = run("--llm-concurrency", 1)
    assert (outcome.status, labels) == (0, EXPECTED)
    assert set(llm.requests[-1]) == {"model", "messages", "max_completion_tokens"}
    assert sum("temperature" in body for body in llm.requests) == 2


def test_concurrency_is_bounded_and_slow_answers_time_out(run, llm):
    llm.reply = lambda body: time.sleep(0.05) or sensible(body)
    assert run("--llm-concurrency", 2)[0].status == 0 and llm.most_open == 2
    llm.reply = lambda body: time.sleep(1) or sensible(body)
    outcome, _ = run("--llm-timeout", 0.05, "--under", "Buses")
    assert outcome.status == 4 and "timed out" in outcome.err
    assert run("--llm-timeout", 1e12, "--under", "Buses")[0].status == 0


def test_the_key_reaches_only_the_server(run, llm, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-very-secret-123")

    def reply(body):
        if "Buses" in leaves_of(body):
            return refusal(400, f"bad key {key}")
        return sensible(body, {"Flooding": [f"Floods {key}", "River flooding"]})

    llm.reply = reply
    outcome, _ = run()
    assert set(llm.keys) == {f"Bearer {key}"} and outcome.status == 4
    stored = b"".join(map(Path.read_bytes, [tmp_path / "out.ttl", *cache_folder("answers").iterdir()]))
    assert key not in outcome.out + outcome.err and key.encode() not in stored


def test_a_key_alone_chooses_no_server(monkeypatch, llm):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-123")
    assert kgtax.Llm().server is None
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    assert kgtax.Llm().open().name == "only.gguf"


def test_a_redirect_is_not_followed(run, llm):
    with LlmServer() as other:
        llm.reply = lambda body: Raw(307, "", (("Location", f"{other.url}/chat/completions"),))
        assert run("--under", "Buses")[0].status == 4 and not other.requests
        other.shutdown()


def test_a_server_that_cannot_be_used_gives_status_3(run, llm):
    llm.reply = lambda body: refusal(401, "no")
    outcome, written = run()
    assert (outcome.status, written) == (3, False) and "OPENAI_API_KEY" in outcome.err
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        outcome, written = run("--llm-url", f"http://user:hunter22@127.0.0.1:{silent.getsockname()[1]}/v1")
    assert (outcome.status, written) == (3, False) and "hunter22" not in outcome.err


@pytest.mark.parametrize(
    "text",
    [
        '{"Tea": ["Green", "Black"]}',
        'Sure! Here it is [as asked]:\n```json\n{"tea": ["Green", "Black",],}\n```\nAnything else?',
        '<think>{"Tea": ["No"]}</think>{"Tea": ["Green", "Black"]}',
        '{"classes": [{"name": "Tea", "children": [{"label": "Green"}, {"name": "Black"}]}]}',
        '{"Drinks": {"Tea": "Green, Black"}}',
        '{"Tea": ["Green", "Black", "Ool',
        "**Tea**:\n- Green: unoxidised\n- Black\n\nI hope this helps.",
        "1. Tea\n   - Green\n   - Black\n2. Juice\n   - Apple",
        "Tea: Green, Black",
    ],
)
def test_answers_are_read_tolerantly(text):
    found = read_answer(text, ["Tea", "Coffee"])
    assert {leaf: [e["label"].strip() for e in entries] for leaf, entries in found.items()} == {
        "Tea": ["Green", "Black"]
    }


NAMES = st.sampled_from(["Tea", "label", "children", "definition", "synonyms", ""])
VALUES = st.recursive(st.none() | st.integers() | NAMES, lambda v: st.lists(v) | st.dictionaries(NAMES, v))


@given(VALUES, st.integers(0, 200), st.text(max_size=10))
def test_any_answer_gives_only_names_for_the_leaves(value, cut, noise):
    found = read_answer(noise + json.dumps(value)[:cut], ["Tea"])
    assert set(found) <= {"Tea"} and all(isinstance(e["label"], str) for entries in found.values() for e in entries)
