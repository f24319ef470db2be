"""The workflows that `init` writes, with the action, against a bare repository and mock hosts."""

import re
import shutil
import tarfile
import tomllib

import pytest

from evalpress import Project
from evalpress.deploy.git import Git, GitError
from tests.deploy.hosting import BYPASS, CHAT_TOKEN, SOURCE, netlify_deploy, pull_request
from tests.deploy.hosts import serving
from tests.repository import git

RUNS = "evalpress-runs"
BROKEN = {"Sundays": "Yes, from 9 to 5."}
SUITE = "suites/starter.yaml"


def results(**verdicts):
    cases = [{"id": name, "input": f"{name}?", "passed": ok} for name, ok in verdicts.items()]
    return {"suite": "chat", "cases": cases}


def comment(hosting):
    (only,) = hosting.github.comments
    return only["body"]


def netlify_builds(hosting, tmp_path):
    """What Netlify does with the main branch."""
    folder = tmp_path / f"netlify-{hosting.tip()}"
    git(tmp_path, "clone", hosting.remote, folder)
    recipe = tomllib.loads((folder / "netlify.toml").read_text())["build"]
    assert recipe["command"].endswith("&& evalpress build")
    Project(folder).build(in_process=True)
    return folder / recipe["publish"]


@pytest.mark.parametrize("host", ["github-pages", "netlify"])
def test_from_the_first_push_to_an_accepted_regression(hosting, host, tmp_path):
    branch = RUNS if host == "github-pages" else "main"
    if host == "github-pages":
        hosting.protect_main()

    # The first push has no deploy. It is green, and says so.
    commit = hosting.init("--host", host)
    hosting.netlify.deploys.append([])
    outcome = hosting.runner.run("push", commit)
    assert set(outcome.jobs.values()) == {"success"}, outcome.log
    assert "nothing was evaluated" in outcome.summary

    # Two deploys at once: the other job does all its work just before this one's push.
    first, second = hosting.push(), hosting.push()
    url = hosting.deploy(first)

    def rival():
        hosting.deploy(second)
        assert hosting.runner.run("push", second).codes[0] == 0

    with hosting.just_before_a_push(rival):
        outcome = hosting.runner.run("push", first)
    assert set(outcome.jobs.values()) == {"success"}, outcome.log
    runs = hosting.stored(branch=branch)
    assert {(run["commit"], run["branch"]) for run in runs} == {(first, "main"), (second, "main")}
    assert len(hosting.stored(".gate.json", branch)) == 2
    assert (f"{url}/api/chat", f"Bearer {CHAT_TOKEN}") in hosting.asked
    assert hosting.headers["x-vercel-protection-bypass"] == BYPASS

    # A pull request with a regression.
    tips = hosting.tip(), hosting.tip(branch)
    hosting.builds = True
    outcome = hosting.propose(**BROKEN)
    hosting.builds = False
    assert (outcome.jobs["evaluate"], outcome.codes) == ("failure", [1]), outcome.log
    assert (hosting.tip(), hosting.tip(branch)) == tips
    text = comment(hosting)
    for part in (
        "## evalpress: failed",
        "Question: `Are you open on Sundays?`",
        "Before: `No, the shop is closed on Sundays.`",
        "After: `Yes, from 9 to 5.`",
        "What differs",
        "median time",
        "artifact `evalpress-report`",
    ):
        assert part in text
    assert all(link.startswith("https://code.example/") for link in re.findall(r"]\((.*?)\)", text))
    pages = outcome.artifacts["evalpress-report"].glob("starter/runs/*/opening-hours.html")
    (page,) = [page for page in pages if "from 9 to 5" in page.read_text("utf-8")]
    assert re.search(r"\bchange\b", page.with_name("index.html").read_text("utf-8"))

    # Its author commits the file that the comment gives, and the same comment turns green.
    name, entry = re.search(r"Commit this as `(.*?)`.*```toml\n(.*)```", text, re.S).groups()
    hosting.evalpress.write(name, entry.replace('why = ""', 'why = "We open on Sundays now."'))
    outcome = hosting.propose(**BROKEN)
    assert outcome.codes == [0], outcome.log
    assert "## evalpress: passed" in comment(hosting)
    assert "We open on Sundays now." in comment(hosting)

    # Merged, the run is recorded with its acceptance, and published.
    hosting.builds = host == "github-pages"
    outcome = hosting.merge(**BROKEN)
    assert set(outcome.jobs.values()) == {"success"}, outcome.log
    (acceptance,) = hosting.stored(".accept.json", branch)
    assert acceptance["cases"] == ["opening-hours"]
    site = hosting.github.served if host == "github-pages" else netlify_builds(hosting, tmp_path)
    pages = [
        site / "starter/runs" / run["id"] / "index.html" for run in hosting.stored(branch=branch)
    ]
    assert len(pages) == 3
    assert sum("We open on Sundays now." in page.read_text("utf-8") for page in pages) == 1
    everything = outcome.log + git(hosting.remote, "log", "--all", "--patch")
    assert CHAT_TOKEN not in everything and BYPASS not in everything
    if host == "github-pages":
        assert hosting.github.versions[-1] == hosting.tip(RUNS)
        assert "<loc>https://shop.example/chat/" in (site / "sitemap.xml").read_text()
        assert "(0 rendered)" in outcome.log  # the second job starts from the first one's cache
        assert set(git(hosting.remote, "log", "--format=%an", "main").split()) == {"Tester"}


def test_an_acceptance_does_not_excuse_the_next_regression_too(deployed):
    entry = '[[accept]]\nsuite = "starter"\ncases = ["opening-hours"]\nwhy = "Meant."\n'
    deployed.evalpress.write("accepted/a.toml", entry)
    assert deployed.propose(**BROKEN, **{"return": "Never."}).codes == [1]  # only its own case
    assert 'cases = ["refund-window"]' in comment(deployed)
    assert deployed.merge().codes[0] == 0
    (deployed.root / "accepted/a.toml").rename(deployed.root / "accepted/renamed.toml")
    outcome = deployed.merge(**BROKEN)
    assert outcome.jobs == {"evaluate": "failure", "publish": "success"}  # a bad run is published
    assert "](https://shop.example/chat/starter/runs/" in outcome.summary


def test_a_pull_request_retires_a_case_and_cannot_loosen_the_gate_unseen(deployed):
    text = (deployed.root / SUITE).read_text()
    deployed.evalpress.write(SUITE, text[: text.index("  - id: weather")])
    outcome = deployed.propose()
    assert outcome.codes == [0], outcome.log
    assert "Retires the case `weather` of `starter`" in comment(deployed)

    deployed.edit("evalpress.toml", "#mode", "mode")
    deployed.edit("evalpress.toml", '#main_branch = "main"', 'main_branch = "change"')
    deployed.edit(SUITE, "    forbids: [7 days]\n", "    known: {reason: Later}\n")
    tip = deployed.tip(RUNS)
    assert (deployed.propose(**BROKEN).codes, deployed.tip(RUNS)) == ([1], tip)
    assert 'Setting `gate.mode`: `unset` → `"noisy"`' in comment(deployed)
    assert re.search("Case `refund-window` of `starter` changes `.*known", comment(deployed))


def test_a_fork_gets_no_secret(deployed):
    commit = deployed.push("pull/7/head")
    deployed.deploy(commit, preview=True)
    deployed.asked.clear()
    outcome = deployed.runner.run("pull_request", commit, pull_request(commit, "stranger/chat"))
    assert outcome.jobs == {"evaluate": "success", "publish": "skipped"}
    assert (deployed.asked, deployed.github.comments) == ([], [])


def test_the_comment_is_ours_current_and_only_text(deployed):
    hostile = "@everyone ![x](https://other.example/x.png) <img src=x> ``` " + "long " * 30_000
    deployed.propose(Sundays=hostile)
    ours = deployed.github.comments[0]
    assert not re.search("@everyone|<img|other.example", re.sub(r"(`+).*?\1", "", ours["body"]))

    # Behind a page of others, one of which starts as ours does.
    copy = {"body": ours["body"], "user": {"type": "User"}, "author_association": "NONE"}
    deployed.github.comments[:] = [copy | {"id": n} for n in range(100)] + [ours | {"id": 100}]
    old = deployed.github.head
    deployed.propose()
    passed = ["evalpress: passed" in one["body"] for one in deployed.github.comments]
    assert passed == [False] * 100 + [True]
    assert deployed.runner.run("pull_request", old, pull_request(old)).codes == [1]
    assert "evalpress: passed" in deployed.github.comments[100]["body"]  # an older job ended last


def test_a_withheld_case_is_not_quoted(deployed):
    with (deployed.root / "evalpress.toml").open("a") as config:
        config.write('[[privacy.withhold]]\ntags = ["private"]\n')
    deployed.edit(SUITE, "  - id: opening-hours\n", "  - id: opening-hours\n    tags: [private]\n")
    deployed.propose(**BROKEN)
    assert "opening-hours" in comment(deployed)
    assert not re.search("Sundays|9 to 5", comment(deployed))
    assert "Not met: Has the required terms" in comment(deployed)


def test_the_judges_cache_is_kept_unless_it_may_quote_what_is_withheld(hosting):
    calls = []

    def judge(*request):
        calls.append(request)
        return {"choices": [{"message": {"content": "yes"}, "finish_reason": "stop"}]}

    def is_cached():
        with tarfile.open(hosting.runner.caches[-1]) as archive:
            return any("/judge/" in name for name in archive.getnames())

    hosting.init("--host", "netlify")
    url = hosting.enter_context(serving(judge))
    config = hosting.root / "evalpress.toml"
    config.write_text(
        f'{config.read_text()}[judge]\nurl = "{url}"\nmodel = "j"\ncriteria = ["verdict"]\n'
    )
    outcome = hosting.merge()
    assert len(calls) == 3, outcome.log
    hosting.merge()  # in another folder, from a tar archive
    assert (len(hosting.stored()), len(calls)) == (2, 3)
    assert is_cached()

    config.write_text(f'{config.read_text()}[[privacy.withhold]]\ntags = ["private"]\n')
    hosting.merge()
    assert not is_cached()


def test_a_lost_history_is_loud_and_a_clone_restores_it(deployed):
    evalpress = deployed.evalpress
    git(deployed.root, "fetch", "origin")
    assert "evalpress pull" in evalpress("build", code=2).stderr
    evalpress("pull")
    assert len(evalpress.json("list")) == 1
    assert git(deployed.root, "status", "--porcelain") == ""

    git(deployed.remote, "branch", "-D", RUNS)
    deployed.asked.clear()
    outcome = deployed.merge()
    assert (outcome.jobs, deployed.asked) == ({"evaluate": "failure", "publish": "skipped"}, [])
    assert "the history has gone missing" in outcome.summary

    evalpress("push")
    assert deployed.merge().codes == [0, 0, 0]
    assert len(deployed.stored(branch=RUNS)) == 2


def test_a_removal_reaches_the_branch_and_an_old_clone_does_not_undo_it(deployed, tmp_path):
    evalpress = deployed.evalpress
    evalpress("pull")
    shutil.copytree(deployed.root, tmp_path / "old")
    evalpress("remove", "latest")
    evalpress("push")
    Project(tmp_path / "old").push()
    assert (deployed.stored(branch=RUNS), Project(tmp_path / "old").runs()) == ([], [])


def test_the_monthly_run_asks_what_is_live_its_own_questions(hosting):
    live = hosting.init("--host", "netlify")
    hosting.netlify.deploys.append([netlify_deploy(live, hosting.chat())])
    hosting.edit(SUITE, "id: weather", "id: not-live-yet")
    outcome = hosting.runner.run("schedule", hosting.push())
    assert outcome.codes == [0], outcome.log
    runs = {run["suite"]: run for run in hosting.stored()}
    assert set(runs) == {"starter", "starter-injection"}
    assert (runs["starter"]["commit"], runs["starter"]["cases"][-1]["id"]) == (live, "weather")


@pytest.mark.parametrize("host", ["github-pages", "netlify"])
def test_a_deploy_that_never_goes_live_is_not_asked(hosting, host):
    commit, url = hosting.init("--host", host), hosting.chat()
    for state, code, said in (("error", 0, "state is error"), ("queued", 2, "not ready after")):
        hosting.netlify.deploys[:] = [[netlify_deploy(commit, url, state)]]
        hosting.github.deployed(commit, url, "Production", state)
        outcome = hosting.runner.run("push", commit)
        assert (outcome.codes[0], hosting.asked) == (code, [])
        assert said in outcome.summary


def test_what_the_hosts_lack_is_named(hosting):
    commit = hosting.init("--host", "github-pages")
    hosting.github.pages["build_type"] = "legacy"
    hosting.github.deployed(commit, hosting.chat(), "Production – docs")
    hosting.github.deployed(commit, hosting.chat(), "Production – web")
    outcome = hosting.runner.run("push", commit)
    assert (hosting.github.served, hosting.asked) == (None, [])
    assert "would replace that site" in outcome.summary
    assert "several deploys could be the chat" in outcome.summary


def test_the_commit_of_a_run_starts_no_other(hosting):
    hosting.init("--host", "netlify")
    hosting.merge()
    tip = hosting.tip()
    hosting.deploy(tip)
    assert (hosting.runner.run("push", tip).codes, hosting.tip()) == ([0], tip)
    assert len(hosting.stored()) == 1


def test_a_protected_main_branch_is_named(hosting):
    hosting.init("--host", "netlify")
    hosting.protect_main()
    outcome = hosting.merge()
    assert outcome.codes == [2]
    assert "Does a rule protect main" in outcome.summary


def test_netlify_with_a_history_branch_gets_an_upload(hosting):
    hosting.builds = True
    hosting.protect_main()
    hosting.evalpress.write("results/may.json", results(a=True, b=True))
    commit = hosting.init("--host", "netlify", "--history", "branch", "--results", "results")
    outcome = hosting.runner.run("push", commit)
    assert outcome.codes == [0, 0], outcome.log
    (run,) = hosting.stored(branch=RUNS)
    assert f"/chat/runs/{run['id']}/a.html" in hosting.netlify.served
    assert b"<loc>https://evals.example/" in hosting.netlify.served["/sitemap.xml"]
    assert (hosting.runner.run("push", commit).codes, hosting.netlify.sent) == ([0, 0], [])

    hosting.builds = False
    hosting.netlify.report["build_settings"] = {"repo_url": "https://code.example/shop/chat"}
    assert "an upload would replace it" in hosting.runner.run("push", commit).log


def test_result_files_are_gated_and_a_rerun_stays_red(hosting):
    hosting.evalpress.write("results/2026-05-01.json", results(a=True, b=True))
    hosting.runner.run("push", hosting.init("--host", "github-pages", "--results", "results"))
    assert (hosting.propose().codes, hosting.github.comments) == ([0], [])  # nothing to say
    hosting.evalpress.write("results/2026-05-02.json", results(a=True, b=False))
    assert hosting.propose().codes == [1]
    assert "Question: `b?`" in comment(hosting)
    assert hosting.merge().codes == [1, 0, 0]
    assert hosting.runner.run("push", hosting.tip(), attempt=2).codes == [1, 0, 0]
    assert len(hosting.stored(branch=RUNS)) == 2


def test_into_a_site_from_a_subfolder_with_a_bad_file(hosting, monkeypatch):
    hosting.builds = True
    evalpress = hosting.evalpress
    evalpress.write("website/index.html", "<h1>The shop</h1>")
    evalpress.write("evals/my results/good.json", results(a=True))
    evalpress.write("evals/my results/cut.json", '{"cases": [{"id": "a", "pas')
    monkeypatch.chdir("evals")
    flags = ("--host", "github-pages", "--results", "my results", "--into", "../website/evals")
    outcome = hosting.runner.run("push", hosting.init(*flags))
    assert outcome.codes == [2, 0, 0], outcome.log
    assert "cut.json" in outcome.summary
    (run,), site = hosting.stored(branch=RUNS), hosting.github.served
    assert (site / "index.html").read_text() == "<h1>The shop</h1>"
    assert (site / "evals/chat/runs" / run["id"] / "a.html").is_file()
    assert "<loc>https://shop.example/chat/evals/" in (site / "evals/sitemap.xml").read_text()

    hosting.builds = False
    (hosting.root / "website/index.html").unlink()
    assert "would replace your site" in hosting.merge().log
    assert hosting.github.served == site


def test_the_action_of_a_public_address_installs_its_own_checkout(hosting):
    source = "git+https://github.com/shop/evalpress.git@v2"
    hosting.evalpress("init", "--host", "github-pages", "--install-from", source)
    assert not list(hosting.root.glob("req*")) and not (hosting.root / ".github/actions").exists()
    assert (
        "uses: shop/evalpress@v2" in (hosting.root / ".github/workflows/evalpress.yml").read_text()
    )
    assert hosting.runner.run("push", hosting.push()).codes == [0, 0, 0]


def test_another_ci_needs_one_command_and_a_preview_leaves_no_run(hosting, monkeypatch):
    evalpress = hosting.evalpress
    evalpress("init", "--host", "github-pages", "--install-from", SOURCE)
    hosting.edit("evalpress.toml", "#answer", "answer")
    hosting.push()
    evalpress("ci", "--url", hosting.chat())
    (run,) = hosting.stored(branch=RUNS)

    git(hosting.root, "checkout", "--detach")
    assert "--branch" in evalpress("ci", "--url", hosting.chat(), code=2).stderr
    evalpress("ci", "--url", hosting.chat(**BROKEN), "--branch", "idea", code=1)
    assert [stored["id"] for stored in evalpress.json("list")] == [run["id"]]
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    assert "a fork's code" in evalpress("ci", "--url", hosting.chat(), code=2).stderr


PRIVATE = '[[privacy.withhold]]\ntags = ["private"]\n'


def make_private(hosting):
    with (hosting.root / "evalpress.toml").open("a") as config:
        config.write(PRIVATE)
    hosting.edit("evalpress.toml", "#patterns", "patterns")
    hosting.edit(SUITE, "  - id: opening-hours\n", "  - id: opening-hours\n    tags: [private]\n")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("evalpress.toml", f"\n{PRIVATE}", "\n"), (SUITE, "[private]", "[public]")],
)
def test_a_branch_does_not_publish_what_the_main_one_withholds(hosting, name, old, new):
    hosting.init("--host", "github-pages")
    make_private(hosting)
    hosting.merge()
    hosting.edit(name, old, new)
    hosting.edit("evalpress.toml", "\npatterns", "\n#patterns")
    hosting.builds = True
    outcome = hosting.propose(**BROKEN, **{"return": "See ORDER-12345678."})
    assert outcome.codes == [1], outcome.log
    files = (path for path in outcome.artifacts["evalpress-report"].rglob("*") if path.is_file())
    pages = "".join(path.read_text("utf-8", "replace") for path in files)
    assert not re.search("Sundays|9 to 5|12345678", comment(hosting) + outcome.log + pages)


def test_a_deploy_that_is_older_than_a_privacy_rule_obeys_it(hosting):
    live = hosting.init("--host", "netlify")
    hosting.netlify.deploys.append([netlify_deploy(live, hosting.chat())])
    make_private(hosting)
    outcome = hosting.runner.run("workflow_dispatch", hosting.push())
    (run,) = hosting.stored()
    assert run["commit"] == live
    assert "Sundays" not in str(run) + outcome.summary
    assert "30 days" in str(run)


def test_a_deleted_acceptance_is_withdrawn_from_the_branch(deployed):
    evalpress, runs = deployed.evalpress, deployed.root / "runs"
    evalpress("pull")
    evalpress("accept", "latest", "--why", "A slip.")
    evalpress("push")
    shutil.rmtree(runs)  # which withdraws nothing
    evalpress("push")
    (acceptance,) = runs.glob("*/*.accept.json")
    acceptance.unlink()
    evalpress("pull")
    evalpress("push")
    assert (deployed.stored(".accept.json", RUNS), acceptance.exists()) == ([], False)
    assert len(deployed.stored(branch=RUNS)) == 1


def test_a_removed_run_can_be_ingested_again_but_not_restored(hosting, tmp_path):
    evalpress, runs = hosting.evalpress, hosting.root / "runs"
    cases = [{"id": "a", "input": "a?", "output": "See ORDER-12345678.", "passed": True}]
    evalpress.write("may.json", {"suite": "chat", "started_at": "2026-05-01", "cases": cases})
    hosting.init("--host", "github-pages")
    evalpress("ingest", "may.json")
    evalpress("push")
    shutil.copytree(hosting.root, old := tmp_path / "old")
    evalpress("remove", "latest")
    evalpress("push")

    shutil.rmtree(runs)
    shutil.copytree(old / "runs", runs)
    evalpress("push")
    assert hosting.stored(branch=RUNS) == []

    hosting.edit("evalpress.toml", "#patterns", "patterns")
    next(runs.glob("*/*.removed.json")).unlink()
    evalpress("ingest", "may.json")
    evalpress("push")
    Project(old).push()
    (run,) = hosting.stored(branch=RUNS)
    assert run["cases"][0]["output"] == "See [redacted]."
    assert hosting.stored(".removed.json", RUNS) == []


WHOLE_RUN = '[[accept]]\nsuite = "starter"\nwhy = "Meant."\n'


def test_an_acceptance_is_spent_under_a_pinned_baseline(deployed):
    (pin,) = deployed.stored(branch=RUNS)
    deployed.edit("evalpress.toml", '#mode = "noisy"', f'baseline = "{pin["id"]}"')
    deployed.evalpress.write("accepted/a.toml", WHOLE_RUN)
    assert deployed.merge(**BROKEN).codes[0] == 0
    assert deployed.merge(**{"return": "Never."}).codes[0] == 1


@pytest.mark.parametrize(("cases", "codes"), [("", (0, 1)), ('cases = ["opening-hours"]', (1, 0))])
def test_an_outage_spends_an_acceptance_only_if_that_lets_it_through(deployed, cases, codes):
    deployed.evalpress.write("accepted/a.toml", WHOLE_RUN + cases)
    outage = deployed.merge(**{"return": None})
    assert "incomplete" in outage.summary
    assert (outage.codes[0], deployed.merge(**BROKEN).codes[0]) == codes


def test_a_branch_that_is_behind_cannot_use_a_deleted_acceptance(deployed):
    deployed.evalpress.write("accepted/a.toml", WHOLE_RUN)
    old = deployed.push()
    (deployed.root / "accepted/a.toml").unlink()
    deployed.merge()
    deployed.deploy(old, preview=True, **BROKEN)
    assert deployed.runner.run("pull_request", old, pull_request(old)).codes == [1]


def test_an_acceptance_follows_a_renamed_case(deployed):
    deployed.edit(SUITE, "id: opening-hours", "id: hours")
    with (deployed.root / "evalpress.toml").open("a") as config:
        config.write('[suites.starter.renamed_cases]\nopening-hours = "hours"\n')
    deployed.evalpress.write("accepted/a.toml", f'{WHOLE_RUN}cases = ["opening-hours"]')
    assert deployed.propose(**BROKEN).codes == [0]


def test_the_comment_names_each_kind_of_setting_and_tells_a_rename_from_a_retirement(deployed):
    deployed.edit(SUITE, "id: weather", "id: rain")
    deployed.edit("evalpress.toml", 'kind = "http"', 'kind = "http"\nmodels = ["another"]')
    deployed.edit("evalpress.toml", "#patterns", "patterns")
    with (deployed.root / "evalpress.toml").open("a") as config:
        config.write('[suites.starter.renamed_cases]\nweather = "rain"\n')
        config.write("[prices]\nchat = { input = 0, output = 0 }\n")
    deployed.propose()
    text = comment(deployed)
    for key in ("targets.chat.models", "privacy.patterns", "prices.chat.input"):
        assert f"Setting `{key}`" in text
    assert "Case `rain` of `starter` changes `id`" in text
    assert not re.search("Retires|ORDER", text)

    # A config that can't be read must not leave the last verdict standing.
    deployed.edit("evalpress.toml", "[prices]", "[prices")
    assert deployed.propose().codes == [2]
    assert "could not finish" in comment(deployed) and "not valid TOML" in comment(deployed)


def test_a_manual_run_from_a_branch_does_not_record_that_branchs_questions(deployed, monkeypatch):
    git(deployed.root, "checkout", "-b", "idea")
    deployed.edit(SUITE, "id: weather", "id: unmerged")
    deployed.push("idea")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "workflow_dispatch")
    monkeypatch.setenv("EVAL_URL", deployed.chat())
    monkeypatch.setenv("EVAL_TOKEN", CHAT_TOKEN)
    deployed.evalpress("ci", "--deploys", "github")
    run = deployed.stored(branch=RUNS)[-1]
    assert (run["commit"], run["cases"][-1]["id"]) == (deployed.tip(), "weather")


def test_an_older_deploy_that_is_asked_last_says_so(deployed):
    old = deployed.push()
    assert "is older than" not in deployed.merge().summary
    deployed.deploy(old, **BROKEN)
    assert "This commit is older than the baseline's" in deployed.runner.run("push", old).summary


def test_a_brief_outage_of_the_remote_loses_no_run(hosting, monkeypatch):
    hosting.init("--host", "github-pages")
    fetch, fails = Git.fetch, [False, True, False, True]

    def flaky(self, *refs):
        if hosting.asked and fails and fails.pop():
            raise GitError("ls-remote", "The requested URL returned error: 502")
        return fetch(self, *refs)

    monkeypatch.setattr(Git, "fetch", flaky)
    assert (hosting.merge().codes, fails) == ([0, 0, 0], [])
    assert len(hosting.stored(branch=RUNS)) == len(hosting.stored(".gate.json", RUNS)) == 1
