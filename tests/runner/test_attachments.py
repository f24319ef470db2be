"""A suite's files reach every kind of target, and are stored with the result."""

import base64
import io

import pytest
from PIL import Image

from evalpress.history.media import media_path
from tests.runner.chat import Response, as_json


def png(colour):
    data = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(data, "PNG")
    return data.getvalue()


LAMP = png("red")
ENCODED = base64.b64encode(LAMP).decode()
URL = f"data:image/png;base64,{ENCODED}"
QUESTION = {"type": "text", "text": "What is it?"}


@pytest.fixture(autouse=True)
def _suite(bench):
    bench.evalpress.write("photos/lamp.png", LAMP)
    one_case(bench, attachments=["photos/lamp.png"])


def one_case(bench, **keys):
    bench.suite({"cases": [{"id": "lamp", "input": "What is it?", **keys}]})


def configure(bench, server, kind, body="{}"):
    bench.configure(f'[targets.t]\nkind = "{kind}"\nurl = "{server.url}"\nbody = {body}')


@pytest.mark.parametrize(
    ("kind", "key", "parts"),
    [
        ("openai", "messages", [QUESTION, {"type": "image_url", "image_url": {"url": URL}}]),
        (
            "responses",
            "input",
            [
                QUESTION | {"type": "input_text"},
                {"type": "input_image", "image_url": URL, "detail": "auto"},
            ],
        ),
        (
            "anthropic",
            "messages",
            [
                QUESTION,
                {
                    "type": "image",
                    "source": {"type": "base64", "media_type": "image/png", "data": ENCODED},
                },
            ],
        ),
    ],
)
def test_an_api_gets_its_own_parts_and_the_file_is_stored(bench, serve, kind, key, parts):
    empty = {"choices": [{"message": {}}], "output": [], "content": []}
    server = serve(lambda request: as_json(empty))
    configure(bench, server, kind)
    [case] = bench.run().cases
    assert server.requests[0].body[key] == [{"role": "user", "content": parts}]
    [media] = case.attachments
    assert (media.name, media.media_type) == ("lamp.png", "image/png")
    assert media_path(bench.root / "runs", media).read_bytes() == LAMP


def test_a_route_gets_them_in_its_slots(bench, serve):
    server = serve(lambda request: Response(["A lamp."]))
    configure(bench, server, "http", '{ ui = "{{ui_messages}}", files = "{{attachments}}" }')
    bench.run()
    body = server.requests[0].body
    assert body["files"] == [{"name": "lamp.png", "media_type": "image/png", "url": URL}]
    assert body["ui"][0]["parts"][1]["url"] == URL


def test_a_function_gets_the_bytes(bench):
    bench.configure('[targets.t]\nkind = "python"\nfunction = "engine.py:answer"')
    bench.evalpress.write("engine.py", "def answer(q): return q")
    assert "parameter `attachments`" in bench.refused()
    bench.evalpress.write(
        "engine.py", "def answer(attachments): return attachments[0]['data'].hex()"
    )
    assert bench.run().cases[0].output == LAMP.hex()


def test_a_target_that_would_not_get_the_file_is_never_asked(bench, serve):
    server = serve()
    configure(bench, server, "http", '{ q = "{{input}}" }')
    assert "never includes attachments" in bench.refused()
    bench.evalpress.write("hello.wav", b"RIFF\x24\0\0\0WAVEfmt " + bytes(28))
    one_case(bench, attachments="hello.wav")
    configure(bench, server, "anthropic")
    assert "takes no audio/wav file" in bench.refused()
    one_case(bench, attachments=f"{server.url}/hello.mp3")
    assert "takes no audio/mpeg file" in bench.refused()
    one_case(bench, attachments=f"{server.url}/notes.txt")
    assert "takes a text file's content" in bench.refused()
    assert not server.requests


def test_they_go_with_the_first_turn_only(bench, serve):
    bench.suite({"cases": [{"id": "a", "attachments": "photos/lamp.png", "turns": ["One", "Two"]}]})
    server = serve(lambda request: "Hm.")
    bench.ask(server)
    first, _, second = server.requests[-1].body["messages"]
    assert (first["content"][1]["type"], second["content"]) == ("image_url", "Two")


def test_another_picture_is_another_case(bench, serve):
    server = serve(lambda request: "Hm.")
    first = bench.ask(server)
    bench.evalpress.write("photos/lamp.png", png("blue"))
    second = bench.ask(server)
    assert first.cases[0].case_key() != second.cases[0].case_key()
    assert first.dataset_version != second.dataset_version


def test_a_binary_fixture_is_attached_and_never_sent_as_text(bench, serve):
    one_case(bench, input_fixture="photos/lamp.png")
    server = serve(lambda request: "Hm.")
    [case] = bench.ask(server).cases
    assert server.requests[0].question == [
        QUESTION,
        {"type": "image_url", "image_url": {"url": URL}},
    ]
    assert (case.input, case.attachments[0].name) == ("What is it?", "lamp.png")


def test_a_fixture_in_utf16_is_text(bench, serve):
    bench.evalpress.write("cv.txt", "Ação".encode("utf-16"))
    one_case(bench, input_fixture="cv.txt")
    assert bench.ask(serve(lambda request: "Hm.")).cases[0].input == "What is it?\n\nAção"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"attachments": "photos/lmap.png"}, "the project has no file"),
        ({"attachments": "../outside.png"}, "the project has no file"),
        ({"attachments": "notes.txt"}, "can't be stored"),
        ({"input_fixture": "cv.docx"}, "neither text"),
        ({"input_fixture": "data.bin"}, "neither text"),
    ],
)
def test_a_file_that_cannot_be_sent_is_refused(bench, serve, keys, said):
    bench.evalpress.write("../outside.png", LAMP)
    bench.evalpress.write("notes.txt", "Plain text")
    bench.evalpress.write("cv.docx", b"PK\x03\x04" + bytes(40))
    bench.evalpress.write("data.bin", b"abc\0\0\1\2")
    one_case(bench, **keys)
    assert said in bench.refused("--url", serve().url)
