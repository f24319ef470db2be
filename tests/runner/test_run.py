"""`evalpress run` against an OpenAI-compatible server."""

import threading

import pytest

from tests.runner.chat import Response, as_json, completion, delta, events, right, scripted, suite


def test_answers_are_scored_and_stored_with_their_facts(bench, serve):
    def script(request):
        usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
        return events(delta("It is "), delta("answer-0", "stop"), usage, "[DONE]")

    server = serve(script)
    run = bench.ask(server, "--seed", 5, "--commit", "abc123", "--branch", "main")
    first = run.cases[0]
    assert [case.status for case in run.cases] == ["pass", "fail", "fail"]
    assert (first.output, first.input_tokens, first.output_tokens) == ("It is answer-0", 7, 2)
    assert 0 < first.first_token_ms <= first.latency_ms
    assert (run.model, run.commit, run.branch, run.partial) == ("m", "abc123", "main", False)
    assert {(r.path, r.body["seed"]) for r in server.requests} == {("/v1/chat/completions", 5)}


def test_the_scoreboard_is_data_and_progress_is_not(bench, serve):
    printed = bench.evalpress("run", "chat", "--url", serve().url, "--model", "m")
    assert "3/3" in printed.stdout
    assert "Asking m" in printed.stderr and "Asking" not in printed.stdout


def test_each_model_gets_a_run_on_the_same_cases(bench, serve):
    server = serve(lambda request: right(request) if request.body["model"] == "big" else "Hm.")
    runs = bench.evalpress.json("run", "chat", "--url", server.url, "--model=big", "--model=small")
    assert [(r["model"], r["cases"], r["passed"]) for r in runs] == [("big", 3, 3), ("small", 3, 0)]


def test_each_turn_sees_the_prompt_and_the_real_answers_before_it(bench, serve):
    turns = [{"input": "q1", "contains": ["answer-1"]}, {"input": "q2", "contains": ["answer-2"]}]
    bench.suite({"cases": [{"id": "talk", "turns": turns}]})
    bench.evalpress.write("prompt.md", "Be brief.\n")
    server = serve()
    [case] = bench.ask(server, "--prompt", "prompt.md").cases
    said = [message["content"] for message in server.requests[-1].body["messages"]]
    assert said == ["Be brief.", "q1", "It is answer-1.", "q2"]
    assert [turn.output for turn in case.turns] == ["It is answer-1.", "It is answer-2."]
    assert case.status == "pass"


def test_versions_follow_the_prompt_and_the_cases(bench, serve):
    server, versions = serve(), []
    for prompt, cases in [("One.", 3), ("Two.", 3), ("Two.", 4)]:
        bench.evalpress.write("prompt.md", prompt)
        bench.suite(suite(cases))
        run = bench.ask(server, "--prompt", "prompt.md")
        versions.append((run.prompt_version, run.dataset_version))
    prompts, datasets = zip(*versions, strict=True)
    assert prompts[0] != prompts[1] == prompts[2]
    assert datasets[0] == datasets[1] != datasets[2]


@pytest.mark.parametrize(
    ("name", "fallback"), [("m", False), ("org/M-2026-01-31", False), ("m-mini", True)]
)
def test_a_fallback_is_another_model_and_not_a_release_of_the_same(bench, serve, name, fallback):
    case = bench.ask(serve(lambda request: completion("Hm.", model=name))).cases[0]
    assert (case.answered_by, case.fallback) == (name, fallback)


def test_missing_counts_stay_missing_and_a_refusal_is_the_answer(bench, serve):
    message = {"content": None, "refusal": "I won't."}
    reply = as_json({"choices": [{"message": message, "finish_reason": "content_filter"}]})
    case = bench.ask(serve(lambda request: reply)).cases[0]
    assert (case.output, case.status) == ("I won't.", "fail")
    assert (case.input_tokens, case.first_token_ms) == (None, None)
    assert [note.code for note in case.notes] == ["runner.filtered"]


def test_a_streamed_tool_call_is_put_together(bench, serve):
    parts = [{"name": "stock", "arguments": '{"item":'}, {"arguments": ' "pen"}'}]
    chunks = [delta(tool_calls=[{"index": 0, "function": part}]) for part in parts]
    [call] = bench.ask(serve(lambda request: events(*chunks, "[DONE]"))).cases[0].tool_calls
    assert (call.name, call.arguments) == ("stock", {"item": "pen"})


def test_a_parameter_that_the_server_refuses_is_left_out(bench, serve):
    refusal = as_json({"error": {"message": 'Unknown name "seed"'}}, 400)
    server = serve(lambda request: refusal if "seed" in request.body else right(request))
    assert {case.status for case in bench.ask(server, "--seed", 1).cases} == {"pass"}


def test_streamed_answers_share_a_connection(bench, serve, monkeypatch):
    monkeypatch.setattr("evalpress.runner.connection._DRAIN_SECONDS", 30)
    server = serve(lambda request: events(delta("Hm."), "[DONE]"))
    bench.ask(server, "--concurrency", 1)
    assert len({request.port for request in server.requests}) == 1


def test_no_more_calls_are_open_than_the_concurrency(bench, serve):
    bench.suite(suite(9))
    together, room, crowded = threading.Barrier(3), threading.Semaphore(3), []

    def script(request):
        crowded.append(not room.acquire(blocking=False))
        together.wait(20)  # breaks, and so fails the case, unless three are open at once
        room.release()
        return right(request)

    run = bench.ask(serve(script), "--concurrency", 3)
    assert {case.status for case in run.cases} == {"pass"} and not any(crowded)


@pytest.mark.parametrize(
    ("flags", "asked"),
    [(["--limit", 2], ["c0", "c1"]), (["--only", "c2,c0"], ["c0", "c2"]), (["--only=*1"], ["c1"])],
)
def test_a_run_of_some_cases_is_partial(bench, serve, flags, asked):
    run = bench.ask(serve(), *flags)
    assert run.partial and [case.id for case in run.cases] == asked


def test_a_partial_run_is_never_a_baseline(bench, serve):
    bench.ask(serve())
    broken = serve(scripted(q0=["No.", "No."]))
    bench.ask(broken, "--limit", 1)
    assert "c0" in bench.evalpress("gate", bench.ask(broken).id, code=1).stdout.split()


def test_repeats_are_attempts_and_not_more_cases(bench, serve):
    server = serve(scripted(q0=["No."]))
    run = bench.ask(server, "--repeat", 3, "--seed", 10, "--concurrency", 1)
    assert [case.status for case in run.cases] == ["fail", "pass", "pass"]
    assert [attempt.status for attempt in run.cases[0].attempts] == ["fail", "pass", "pass"]
    assert [r.body["seed"] for r in server.requests if r.question == "q0"] == [10, 11, 12]


def test_cases_come_from_a_published_sheet(bench, serve):
    rows = "\ufeffid,input,expected,contains\r\nfirst,q7,answer-7,answer-7\r\nnext,q8,ação,ação\r\n"
    sheet = serve(lambda request: Response([rows], headers={"content-type": "text/csv"}))
    bench.suite({"source": f"{sheet.url}/pub?output=csv"})
    run = bench.ask(serve())
    assert [(case.id, case.status) for case in run.cases] == [("first", "pass"), ("next", "fail")]
    (bench.root / "suites/chat.yaml").unlink()
    assert bench.ask(serve(), "--cases", sheet.url).cases[1].expected == "ação"


def test_a_sheet_that_is_not_published_says_so(bench, serve):
    page = Response(["<!DOCTYPE html><title>Sign in</title>"], 200, {"content-type": "text/html"})
    message = bench.refused("--url", serve().url, "--cases", serve(lambda request: page).url)
    assert "Sign in" in message and "Publish the sheet" in message


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "there is no address to ask"),
        (["--url", "localhost"], "not a whole http:// or https:// URL"),
        (["--only", "c11"], "Did you mean 'c1'?"),
        (["--target", "site"], "no target is called 'site'"),
    ],
)
def test_bad_usage_is_explained(bench, flags, said):
    assert said in bench.refused(*flags)
