"""A synthetic history of agent runs, deterministic: whole exchanges, some with screenshots."""

import base64
import io
import json
import random
from dataclasses import asdict

from PIL import Image, ImageDraw
from workload import CHANGE_RATE, VOCABULARIES, generate, prose

TOOLS = ("search", "open_page", "read_file", "run_query", "click", "refund")
WORDS = VOCABULARIES[1].split()


def screenshot(rng):
    """An 800 by 500 PNG of boxes and lines of text, as a data address."""
    image = Image.new("RGB", (800, 500), "white")
    draw = ImageDraw.Draw(image)
    for top in range(10, 480, 80):
        colour = tuple(rng.randrange(160, 256) for _ in "rgb")
        draw.rectangle((10, top, rng.randrange(600, 790), top + 70), colour)
        draw.text((20, top + 10), prose(rng, WORDS, 110), "black")
    file = io.BytesIO()
    image.save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def step(rng, number, has_image):
    """One call and what it returned, in the OpenAI shape."""
    arguments = json.dumps({"query": prose(rng, WORDS, 60), "limit": rng.randint(1, 20)})
    function = {"name": rng.choice(TOOLS), "arguments": arguments}
    call = {"id": f"call_{number}", "type": "function", "function": function}
    returned = [{"type": "text", "text": prose(rng, WORDS, 400)}]
    if has_image:
        returned.append({"type": "image_url", "image_url": {"url": screenshot(rng)}})
    return [
        {"role": "assistant", "content": prose(rng, WORDS, 150), "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": returned},
    ]


def write_runs(out, runs, cases, steps, has_image):
    """`has_image(case, step)` takes their numbers. A changed case forks at some step."""
    out.mkdir(parents=True)
    rng, ways = random.Random(0), [[] for _ in range(cases)]
    for day, run in enumerate(generate(runs, cases, 1, 0)):
        record = asdict(run)
        for place, (case, way) in enumerate(zip(record["cases"], ways, strict=True)):
            if rng.random() < CHANGE_RATE:
                del way[rng.randrange(steps - 1) :]
            way += [step(rng, n, has_image(place, n)) for n in range(len(way), steps - 1)]
            case["messages"] = [
                {"role": "user", "content": case["input"]},
                *(message for pair in way for message in pair),
                {"role": "assistant", "content": case["output"]},
            ]
        (out / f"{day:04d}.json").write_text(json.dumps(record, ensure_ascii=False), "utf-8")
