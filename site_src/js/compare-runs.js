// From one run to another, as generator/evalpress/analysis/comparison.py does it.
"use strict";

const compareRuns = (() => {
  const MACRO = ["macro_precision", "macro_recall", "macro_f1"];
  const LISTS = "fixed broken improved worsened added removed edited rechecked errored skipped";

  const count = (values, wanted) => values.filter((value) => value === wanted).length;
  const move = (was, now) => (Math.abs(now - was) > 1e-12 * Math.abs(was) ? now - was : 0);

  function verdicts(first, second) {
    const [was, now] = [first, second].map((side) => side.map(([part]) => part));
    const moves = now.map((part, n) => part - was[n]);
    const flips = [count(moves, -1), count(moves, 1)];
    const [p, interval] = [stats.mcnemarExact(...flips), stats.bonettPrice(...flips, moves.length)];
    return { was: stats.mean(was), now: stats.mean(now), moves, p, interval };
  }

  function ratios(first, second) {
    const [[won, possible], [wonNow, possibleNow]] = [first, second].map(stats.totals);
    if (!possible || !possibleNow) return null;
    const level = (won + wonNow) / (possible + possibleNow);
    const moves = second.map((b, n) => move(first[n][0], b[0]) - level * (b[1] - first[n][1]));
    const [p, interval] = [stats.ratioFlip(first, second), stats.ratioGapInterval(first, second)];
    return { was: won / possible, now: wonNow / possibleNow, moves, p, interval };
  }

  function means(first, second, scale) {
    const moves = second.map((now, n) => move(first[n], now));
    const binary = [...first, ...second, ...(scale || [])].every((value) => value === 0 || value === 1);
    const interval = binary
      ? stats.bonettPrice(count(moves, -1), count(moves, 1), moves.length)
      : stats.tInterval(moves, scale && [scale[0] - scale[1], scale[1] - scale[0]]);
    return { was: stats.mean(first), now: stats.mean(second), moves, p: stats.signFlip(moves), interval };
  }

  function paired(key, kind, first, second, scale) {
    if (!first.length) return null;
    if (kind === "number") return means(first, second, scale);
    if (kind === "ratio") return (key === "pass_rate" ? verdicts : ratios)(first, second);
    const moves = second.map(([want, got], n) => (want === got) - (first[n][0] === first[n][1]));
    return { ...stats.macro(first, second, MACRO.indexOf(key)), moves, interval: null };
  }

  function changeOf(before, after) {
    if (!before) return "added";
    const statuses = [before.status, after.status];
    if (statuses.includes("error")) return "errored";
    if (statuses.includes("skipped")) return "skipped";
    if (before.key !== after.key) return "edited";
    if (before.checker !== after.checker || (before.max || 1) !== (after.max || 1)) return "rechecked";
    return { "fail,pass": "fixed", "pass,fail": "broken" }[statuses] || "same";
  }

  function sortCases(found, before, after) {
    if (!before.size || !after.size) return [];
    found.removed = [...before.keys()].filter((id) => !after.has(id));
    return [...after.keys()].filter((id) => {
      const change = changeOf(before.get(id), after.get(id));
      found[change]?.push(id);
      return ["same", "fixed", "broken"].includes(change);
    });
  }

  function commonKey(before, after) {
    const headlines = [after.headline, before.headline];
    if (headlines.includes("points") && headlines.includes("pass_rate")) return "points";
    const shared = (key) => before.measures.has(key) && after.measures.has(key);
    return [...headlines, ...after.measures.keys()].find(shared) ?? null;
  }

  function rescored(before, after, name) {
    const [first, second] = [before.scorers.get(name), after.scorers.get(name)];
    return first && second && first.signature !== second.signature;
  }

  function rescaled(before, after, key) {
    const [one, other] = [before, after].map((run) => run.scorers.get(key) ?? {});
    const measures = [before, after].map((run) => run.measures.get(key));
    if (!measures.every(Boolean)) return false;
    if (one.unit && other.unit && one.unit !== other.unit) return true;
    if (String(one.scale ?? null) === String(other.scale ?? null)) return false;
    if (one.scale && other.scale) return true;
    const [low, high] = one.scale ?? other.scale;
    return measures.some(({ value }) => value < low - (high - low) || value > high + (high - low));
  }

  const sameSeries = (first, second) => first.model === second.model && first.variant === second.variant;

  function setupDifference(first, second) {
    if (sameSeries(first, second)) return null;
    if (first.dataset !== second.dataset) return { code: "datasets" };
    if (first.prompt !== second.prompt && first.model !== second.model) return { code: "prompts" };
    const scorers = [...first.scorers.keys()].filter((name) => rescored(first, second, name));
    if (scorers.length) return { code: "scorers", scorers: scorers.sort().slice(0, 3) };
    if (rescaled(first, second, first.headline)) return { code: "scales", measure: first.headline };
    return first.judge && second.judge && first.judge !== second.judge ? { code: "judges" } : null;
  }

  function measure(found, before, after, alike) {
    const [first, second] = [before, after].map((run) => run.measures.get(found.key));
    if (!first.readings || !second.readings) {
      Object.assign(found, { was: first.value, now: second.value });
      return null;
    }
    if (first.kind !== second.kind) return null;
    const reading = (run, id) => readingOf(run, found.key, id);
    const ids = alike.filter((id) => reading(before, id) !== null && reading(after, id) !== null);
    const sides = [before, after].map((run) => ids.map((id) => reading(run, id)));
    const tested = paired(found.key, first.kind, ...sides, after.scorers.get(found.key)?.scale ?? null);
    if (!tested) return null;
    Object.assign(found, { tested: ids, shared: ids.length, was: tested.was, now: tested.now });
    const bySize = [...ids.keys()].sort((a, b) => Math.abs(tested.moves[b]) - Math.abs(tested.moves[a]));
    found.improved = bySize.filter((n) => found.sign * tested.moves[n] > 0).map((n) => ids[n]);
    found.worsened = bySize.filter((n) => found.sign * tested.moves[n] < 0).map((n) => ids[n]);
    return tested;
  }

  const readingOf = (run, key, id) => run.measures.get(key).readings[run.cases.get(id).place];
  const unasked = (outcome) => ["error", "skipped"].includes(outcome.status);

  // The cases that the other run scored and this one did not.
  function unanswered(key, run, other, isFirst) {
    const isEarlier = sameSeries(run, other) && (run.started === other.started ? isFirst : run.started < other.started);
    return [...other.cases].filter(([id, theirs]) => {
      if (unasked(theirs) || readingOf(other, key, id) === null) return false;
      const ours = run.cases.get(id);
      if (!ours) return !isEarlier;
      const checkedLater = isEarlier && ours.checker !== theirs.checker;
      return unasked(ours) || (readingOf(run, key, id) === null && ours.key === theirs.key && !checkedLater);
    }).map(([id]) => id);
  }

  // A function from the other run's reading of a case to the worst that a run could have had there.
  function worstReading(key, runs, scorer) {
    const [lower, { kind }] = [scorer?.direction === "lower", runs[0].measures.get(key)];
    if (kind === "choice") return ([want]) => [want, null];
    if (kind === "ratio") return ([, whole]) => [lower ? whole : 0, whole];
    const seen = [...runs.flatMap((run) => run.measures.get(key).readings), ...(scorer?.scale ?? [0, 1])];
    const worst = seen.filter((value) => value !== null).reduce((a, b) => (lower ? Math.max(a, b) : Math.min(a, b)));
    return () => worst;
  }

  // Why a win on the shared cases does not stand, if it doesn't.
  function challenge(found, before, after, afterWon) {
    const { key } = found;
    const [winner, loser] = afterWon ? [after, before] : [before, after];
    const gaps = unanswered(key, winner, loser, !afterWon);
    if (gaps.length) {
      const scorer = after.scorers.get(key);
      const worst = worstReading(key, [before, after], scorer);
      const [tried, missed] = [new Set(found.tested), new Set(gaps)];
      const ids = [...loser.cases.keys()].filter((id) => tried.has(id) || missed.has(id));
      const sides = [before, after].map((run) =>
        ids.map((id) => (run === winner && missed.has(id) ? worst(readingOf(loser, key, id)) : readingOf(run, key, id))));
      const tested = paired(key, after.measures.get(key).kind, ...sides, scorer?.scale ?? null);
      const stillAhead = tested && (tested.now - tested.was) * (found.now - found.was) > 0;
      found.p = stillAhead ? Math.max(found.p, tested.p) : 1;
      if (found.p >= stats.ALPHA) return { code: "unanswered", cases: gaps.length };
    }
    const lead = found.sign * (winner.measures.get(key).value - loser.measures.get(key).value);
    return !sameSeries(winner, loser) && lead <= 0 ? { code: "contradicted" } : null;
  }

  return (before, after, chosenKey) => {
    const key = chosenKey ?? commonKey(before, after);
    const direction = after.scorers.get(key)?.direction;
    const found = { key, shared: 0, was: null, now: null, p: null, interval: null, reason: null };
    found.sign = direction === "lower" ? -1 : 1;
    found.assumed = after.scorers.get(key)?.basis === "assumed";
    for (const name of LISTS.split(" ")) found[name] = [];
    const ending = (verdict, reason) => Object.assign(found, { verdict, reason });

    const alike = sortCases(found, before.cases, after.cases);
    const misfit = before.misfit || after.misfit ? { code: "misfit" } : null;
    const incomplete = before.incomplete || after.incomplete ? { code: "incomplete" } : misfit;
    if (!before.measures.has(key) || !after.measures.has(key)) {
      return ending("incomparable", incomplete || { code: "no_measure" });
    }
    if (misfit && key !== "pass_rate") return ending("incomparable", misfit);
    if (rescored(before, after, key)) return ending("incomparable", { code: "scorers", scorers: [key] });
    if (rescaled(before, after, key)) return ending("incomparable", { code: "scales" });
    const tested = measure(found, before, after, alike);
    const obstacle = incomplete || setupDifference(before, after);
    if (obstacle || found.was === null) return ending("incomparable", obstacle || { code: "nothing_shared" });
    if (!tested) return ending("unclear", { code: "totals" });
    if (direction === "none") return ending("unclear", { code: "no_direction" });
    Object.assign(found, { p: tested.p, interval: tested.interval });
    if (found.p >= stats.ALPHA || found.now === found.was) return ending("unclear", null);
    const afterWon = found.sign * (found.now - found.was) > 0;
    const doubt = challenge(found, before, after, afterWon);
    if (doubt) return ending("unclear", doubt);
    if (found.assumed) return ending(afterWon ? "rose" : "fell", null);
    return ending(afterWon ? "better" : "worse", null);
  };
})();
