"""Servers that are busy, broken, slow or behind a login."""

import itertools

import pytest

from tests.runner.chat import Response, as_json, delta, events, right, scripted, suite

JSON, HTML = {"content-type": "application/json"}, {"content-type": "text/html"}
PASSING_TROUBLES = {
    "429": (as_json({"error": {"message": "Slow down"}}, 429), "HTTP 429: Slow down"),
    "500": (Response(["Boom"], 500), "HTTP 500: Boom"),
    "a gateway's page": (Response(["<html><title>Down</title>"], 502, HTML), "HTTP 502"),
    "a dropped stream": (events(delta("answer-1"), cut=True), "the connection broke"),
    "a stream that stops": (events(delta("answer-1")), "ended before the answer did"),
    "an error in a stream": (
        events(delta("answer-1"), {"error": {"message": "Overloaded"}}, "[DONE]"),
        "reported an error: Overloaded",
    ),
    "an error in a 200": (as_json({"error": "Overloaded"}), "reported an error: Overloaded"),
}


@pytest.mark.parametrize("name", PASSING_TROUBLES)
def test_a_passing_trouble_is_retried(bench, serve, name):
    case = bench.ask(serve(scripted(q1=[PASSING_TROUBLES[name][0]] * 2))).cases[1]
    assert (case.status, case.output, case.retries) == ("pass", "It is answer-1.", 2)


@pytest.mark.parametrize("name", PASSING_TROUBLES)
def test_a_lasting_trouble_is_an_error_and_not_an_answer(bench, serve, name):
    response, cause = PASSING_TROUBLES[name]
    server = serve(scripted(q1=itertools.repeat(response)))
    run = bench.ask(server)
    case = run.cases[1]
    assert [case.status for case in run.cases] == ["pass", "error", "pass"]
    assert cause in case.error
    assert (case.output, case.latency_ms, case.retries) == (None, None, 3)
    assert server.questions.count("q1") == 4


@pytest.mark.parametrize(
    "response",
    [
        Response(['{"choices": [{"mess'], 200, JSON),
        Response(["[" * 100_000], 200, JSON),
        Response([b"\xff\x00"], 200, JSON),
        events(delta("answer-1"), "{oops", "[DONE]"),
    ],
)
def test_malformed_json_is_one_cases_error(bench, serve, response):
    run = bench.ask(serve(scripted(q1=[response])))
    assert [case.status for case in run.cases] == ["pass", "error", "pass"]
    assert "not valid JSON" in run.cases[1].error


def test_a_hang_ends_at_the_timeout(bench, serve):
    server = serve(lambda request: server.hang())
    case = bench.ask(server, "--timeout", 0.2).cases[0]
    assert (case.status, case.error_kind) == ("error", "timeout")


def test_a_stream_that_never_ends_does_at_the_timeout(bench, serve):
    def drip():
        while not server.closing.wait(0.01):
            yield from events(delta("and ")).pieces

    server = serve(lambda request: Response(drip(), 200, {"content-type": "text/event-stream"}))
    case = bench.ask(server, "--timeout", 0.2).cases[0]
    assert (case.error_kind, case.output) == ("timeout", None)


def test_an_endless_reply_ends_at_the_cap(bench, serve):
    bench.configure("max_reply_bytes = 10000")
    flood = Response(itertools.repeat("x" * 1000), 200, JSON)
    assert "max_reply_bytes" in bench.ask(serve(scripted(q1=[flood]))).cases[1].error


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (as_json({"error": {"message": "Incorrect API key"}}, 401), "HTTP 401: Incorrect API key"),
        (as_json([{"error": {"message": "API key not valid"}}], 400), "API key not valid"),
        (as_json({"error": {"code": "insufficient_quota"}}, 429), "insufficient_quota"),
        (Response(["Forbidden"], 403), "HTTP 403"),
        (as_json({"error": "model 'm' not found"}, 404), "model 'm' not found"),
        (Response(["<!doctype html><title>Sign in</title>"], 200, HTML), "titled 'Sign in'"),
        (Response([], 302, {"location": "/login"}), "may be a login page"),
        (Response([], 429, {"retry-after": "86400"}), "asks to wait 86400 s"),
    ],
)
def test_a_wrong_key_or_a_login_page_stops_the_run_at_once(bench, serve, response, cause):
    bench.suite(suite(41))
    server = serve(lambda request: response)
    assert cause in bench.refused("--url", server.url, "--concurrency", 1)
    assert len(server.requests) == 1


@pytest.mark.parametrize("cases", [2, 41])
def test_a_request_that_is_always_refused_stops_the_run(bench, serve, cases):
    bench.suite(suite(cases))
    server = serve(lambda request: as_json({"detail": "Unknown field"}, 422))
    assert "Unknown field" in bench.refused("--url", server.url, "--concurrency", 1)
    assert len(server.requests) <= 5


def test_one_refused_question_is_only_that_cases_error(bench, serve):
    server = serve(scripted(q0=[Response(["Too long"], 400)], q2=[Response(["Blocked"], 403)]))
    run = bench.ask(server, "--concurrency", 1)
    assert [case.status for case in run.cases] == ["error", "pass", "error"]


def test_a_server_that_is_down_stops_the_run(bench, serve):
    server = serve(right)
    server.shutdown()
    server.server_close()
    assert "could not connect" in bench.refused("--url", server.url)
