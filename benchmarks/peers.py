"""Allure 3 and Inspect AI on the same workload, each installed in the work folder."""

import json
import shutil
import sys

from measuring import HERE, run

ALLURE_CONFIG = 'export default { historyPath: "./history.jsonl" };\n'


def install(tools):
    """Returns each peer's version."""
    if not (tools / "node_modules/allure").exists():
        run("npm", "install", "--no-save", "--no-package-lock", "--prefix", tools, "allure@3")
    if not (tools / "inspect/bin/inspect").exists():
        run(sys.executable, "-m", "venv", tools / "inspect")
        run(tools / "inspect/bin/pip", "install", "inspect-ai")
    package = json.loads((tools / "node_modules/allure/package.json").read_bytes())
    record = next(tools.glob("inspect/lib/*/site-packages/inspect_ai-*.dist-info"))
    return f"Allure {package['version']}", f"Inspect AI {record.stem.split('-')[1]}"


def allure_reports(tools, days, folder):
    """Allure renders a history one run at a time, so this yields the cost of each."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "allurerc.mjs").write_text(ALLURE_CONFIG)
    for day in days:
        history = ["--history-base-url", f"http://127.0.0.1/{day.name}/"]
        allure = tools / "node_modules/.bin/allure"
        yield run(allure, "generate", day, "-o", f"site/{day.name}", *history, cwd=folder)


def allure_link(site, day, case):
    results = (json.loads(p.read_bytes()) for p in (site / day).glob("data/test-results/*.json"))
    return f"{day}/index.html#" + next(found["id"] for found in results if found["name"] == case)


def inspect_bundle(tools, runs, folder):
    if not (folder / "logs").exists():
        run(tools / "inspect/bin/python", HERE / "inspect_replay.py", folder / "logs", *runs)
    shutil.rmtree(folder / "site", ignore_errors=True)
    places = ["--log-dir", folder / "logs", "--output-dir", folder / "site"]
    return run(tools / "inspect/bin/inspect", "view", "bundle", *places, "--overwrite")
