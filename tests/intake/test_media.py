"""Media and steps on their way into the history. Every picture here is synthetic."""

import base64
import io
import json
import shutil
import struct
from pathlib import Path

import pytest
from PIL import Image

from evalpress.history import History
from evalpress.phrases import say
from evalpress.resources import ProjectDir

GPS = 0x8825
ORIENTATION = 0x0112


def picture(colour="red", kind="PNG", size=(40, 20), **options):
    saved = io.BytesIO()
    Image.new("RGB", size, colour).save(saved, kind, **options)
    return saved.getvalue()


def data_url(data, media_type="image/png"):
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def ingest(evalpress, *cases, day=1):
    run = {"suite": "shop", "model": "m", "date": f"2026-01-0{day}", "cases": list(cases)}
    said = evalpress("ingest", evalpress.write(f"in/run{day}.json", run)).output
    return list(History(ProjectDir()).runs())[-1].cases, said


def case(*attachments, id="a", **fields):
    base = {"id": id, "input": "What is this?", "output": "A lamp.", "passed": True}
    return base | {"attachments": list(attachments)} | fields


def stored_files():
    return {path.name: path.read_bytes() for path in Path("runs/_media").glob("*/*")}


def exchange(result):
    call = {"id": "c1", "function": {"name": "find", "arguments": '{"order": 42}'}}
    return [
        {"role": "user", "content": "What is this?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": result},
        {"role": "assistant", "content": "A lamp."},
    ]


def test_a_picture_is_stored_once_however_it_is_named(evalpress):
    evalpress.write("in/lamp.jpg", picture())  # the name lies
    cases, said = ingest(
        evalpress,
        case("lamp.jpg"),
        case(data_url(picture(), "image/gif"), id="b"),
        case(id="c", input=f"See ![a lamp]({data_url(picture())}) here"),
    )
    assert [media.media_type for one in cases for media in one.attachments] == ["image/png"] * 3
    assert cases[2].input == "See [image] here"
    assert list(stored_files().values()) == [picture()]
    assert "in 1 media file" in said
    assert "base64" not in next(Path("runs/shop").glob("*.json")).read_text()
    assert "media file" not in ingest(evalpress, case("lamp.jpg"), day=2)[1]


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
def test_both_base64_alphabets_give_the_same_picture(evalpress, encode):
    assert base64.b64encode(picture()) != base64.urlsafe_b64encode(picture())
    ingest(evalpress, case(f"data:image/png;base64,{encode(picture()).decode()}"))
    assert list(stored_files().values()) == [picture()]


def test_another_picture_makes_another_case(evalpress):
    colours = ("red", "red", "blue")
    keys = []
    for day, colour in enumerate(colours, 1):
        (result,), _ = ingest(evalpress, case(data_url(picture(colour))), day=day)
        keys.append(result.case_key())
    assert keys[0] == keys[1] != keys[2]


def test_one_question_about_many_pictures_keeps_its_ids_in_any_order(evalpress):
    red, blue = (case(data_url(picture(colour)), id=None) for colour in ("red", "blue"))
    first, _ = ingest(evalpress, red, blue)
    second, _ = ingest(evalpress, blue, red, day=2)
    assert [one.id for one in first] == [one.id for one in reversed(second)]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_the_place_of_a_photo_is_not_kept_but_its_rotation_is(evalpress, kind):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    exif[GPS] = {1: "S", 2: (23.0, 33.0, 1.0), 27: b"SECRET-PLACE"}
    original = picture(kind=kind, exif=exif.tobytes())
    assert b"SECRET-PLACE" in original
    ingest(evalpress, case(data_url(original)))
    (stored,) = stored_files().values()
    assert b"SECRET-PLACE" not in stored
    with Image.open(io.BytesIO(stored)) as image:
        assert (image.size, dict(image.getexif())) == ((20, 40), {})


def test_the_place_of_a_video_is_blanked_and_its_samples_stay_put(evalpress):
    def box(name, content):
        return struct.pack(">I", len(content) + 8) + name + content

    place = box(b"udta", box(b"\xa9xyz", b"-23.5505-046.6333/"))
    video = box(b"ftyp", b"isom\0\0\0\0isommp42") + box(b"moov", place) + box(b"mdat", b"frames")
    ingest(evalpress, case(data_url(video)))
    ((name, stored),) = stored_files().items()
    assert name.endswith(".mp4")
    assert b"23.5505" not in stored
    assert stored.index(b"frames") == video.index(b"frames")


def test_markup_is_stored_as_masked_text(evalpress):
    key = "sk-" + "a1B2" * 10
    evalpress.write("in/plot.png", f"<svg><script>fetch('{key}')</script></svg>")
    ingest(evalpress, case("plot.png"))
    ((name, stored),) = stored_files().items()
    assert name.endswith(".txt")
    assert b"<script>" in stored
    assert key.encode() not in stored


@pytest.mark.parametrize(
    ("named", "reason"),
    [
        ("gone.png", "not found"),
        ("../outside.png", "lies outside the folder"),
        ("link.png", "lies outside the folder"),
        ("https://example.org/lamp.png", "never fetched"),
        ("notes.env", "is not an image"),
        ("cut.png", "damaged"),
        ("large.png", "limit of 10 MB"),
        ("wide.png", "50 megapixels"),
    ],
)
def test_what_cannot_be_stored_is_said_and_the_run_is_kept(evalpress, named, reason):
    outside = evalpress.write("outside.png", picture())
    evalpress.write("in/notes.env", "COLOUR=red")
    evalpress.write("in/cut.png", picture()[:-30])
    Path("in/link.png").symlink_to(outside)
    if named == "large.png":
        evalpress.write("in/large.png", picture() + bytes(10 * 2**20))
    if named == "wide.png":
        Image.new("1", (8000, 7000)).save("in/wide.png")
    (result,), said = ingest(evalpress, case(named))
    assert reason in say(result.attachments[0].omitted)
    assert reason in said
    assert stored_files() == {}


def test_a_long_tool_result_is_cut_visibly(evalpress):
    (result,), said = ingest(evalpress, case(messages=exchange("word " * 30_000)))
    (call,) = result.tool_calls
    assert (len(call.result), call.cut) == (100_000, 50_000)
    assert result.steps[1].calls == [call]
    assert "cut to 100,000 characters: 1" in said


@pytest.mark.parametrize(("keep", "kept"), [("all", "ab"), ("failures", "b"), ("none", "")])
def test_the_config_chooses_which_results_keep_steps_and_media(evalpress, keep, kept):
    evalpress.write("evalpress.toml", f'[history]\nkeep_steps = "{keep}"\nkeep_media = "{keep}"')
    cases, _ = ingest(
        evalpress,
        case(data_url(picture("red")), messages=exchange("found")),
        case(data_url(picture("blue")), messages=exchange("found"), id="b", passed=False),
    )
    assert "".join(one.id for one in cases if one.steps) == kept
    assert "".join(one.id for one in cases if one.attachments[0].is_stored) == kept
    assert len(stored_files()) == len(kept)
    # What is counted or compared doesn't depend on what was kept.
    assert [(one.step_count(), one.tool_calls[0].name) for one in cases] == [(2, "find")] * 2
    assert cases[0].case_key() != cases[1].case_key()


def test_a_run_from_another_history_brings_its_media(evalpress, tmp_path):
    ingest(evalpress, case(data_url(picture())))
    files = stored_files()
    shutil.move("runs", tmp_path / "other")
    evalpress("ingest", *(tmp_path / "other/shop").glob("*.json"))
    assert stored_files() == files != {}


def test_calls_are_stored_once(evalpress):
    ingest(evalpress, case(messages=exchange("found")))
    stored = json.loads(next(Path("runs/shop").glob("*.json")).read_text())
    assert json.dumps(stored).count("found") == 1
