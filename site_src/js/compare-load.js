// A run's scores and texts. They come as scripts, since a page opened from disk can't fetch.
"use strict";

const loadRun = (() => {
  const RUN_ID = /^[a-z0-9]+(-[a-z0-9]+)*$/;
  const arrived = new Map();
  const asked = new Map();
  let queue = Promise.resolve();

  const script = (src) =>
    new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })));

  window.runLoaded = (data) => arrived.set(data.id, data);

  // The run page's search data. Every run's goes to one global, so they load in turn.
  async function loadTexts(run) {
    const texts = new Map();
    for (let page = 1; texts.size < run.cases.size; page++) {
      await script(`runs/${run.id}/cases.${page}.js`);
      for (const [href, , , , id, title, detail, , , , , question, answer, , , blank] of await window.evalpressCases[page - 1]) {
        const heading = typeof title === "number" ? question.slice(0, title - 1) + "…" : title;
        texts.set(id, { href: `runs/${run.id}/${href}`, title: heading, detail, answer, blank });
      }
    }
    return texts;
  }

  async function load(id) {
    if (!RUN_ID.test(id)) throw new Error("not the id of a run");
    await script(`runs/${id}/compare.js`);
    const data = arrived.get(id);
    const cases = data.cases.map(([name, status, key, checker, max, storedId = name], place) =>
      [name, { status, key, checker, max, storedId, place }]);
    const run = { ...data, cases: new Map(cases), scorers: new Map(data.scorers), measures: new Map(data.measures) };
    let texts;
    run.texts = () => (texts ??= queue = queue.catch(() => {}).then(() => loadTexts(run))).catch((error) => {
      texts = null;
      throw error;
    });
    return run;
  }

  // What failed to load is asked for again next time.
  return (id) => (asked.get(id) ?? asked.set(id, load(id)).get(id)).catch((error) => {
    asked.delete(id);
    throw error;
  });
})();
