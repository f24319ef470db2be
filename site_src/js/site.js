// Filter, sort, search, keys and copying. Every page reads well without this.
"use strict";
{
  const PAGE = 500;
  const BEST_FIRST = { pass: 0, unscored: 0, fail: 1, error: 2, skipped: 3 };
  const one = (selector, within = document) => within.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const form = one(".filters[data-pages]");

  for (const button of all("[data-copy]")) {
    const label = button.textContent;
    button.hidden = false;
    button.onclick = async () => {
      const article = button.closest("article");
      const link = article ? new URL("#" + article.id, location).href : location.href;
      try {
        await navigator.clipboard.writeText(link);
      } catch {
        return prompt(label, link); // no clipboard on plain http
      }
      button.textContent = button.dataset.copy;
      setTimeout(() => (button.textContent = label), 1500);
    };
  }

  for (const link of all("[href='index.html#cite']")) {
    link.onclick = () => {
      const onload = () => evalpressCite(link);
      document.head.append(make("script", { src: "../../../{{ cite.js }}", onload, onerror: () => (location = link.href) }));
      return false;
    };
  }

  function toFailure(step) {
    if (!form) return one(`a[rel=${step > 0 ? "next" : "prev"}]`, one("article:target") ?? document)?.click();
    const links = all(".cases tbody tr").filter((row) => one("td > .fail, td > .error", row)).map((row) => one("a", row));
    const here = links.indexOf(document.activeElement);
    links.at(here < 0 ? Math.min(step, 0) : (here + step) % links.length)?.focus();
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const step = { n: 1, j: 1, p: -1, k: -1 }[event.key];
    if (step) toFailure(step);
    if (event.key === "/" && form) {
      event.preventDefault();
      form.q.focus();
    }
  });
  for (const link of all("a[rel=next], a[rel=prev]")) link.append(make("kbd", { ariaHidden: true }, link.rel[0]));

  if (form) {
    const fields = [...form.elements].filter((field) => field.name);
    const columns = all(".cases [data-cell]").map((cell) => cell.dataset.cell);
    const option = (name, value) => [...form[name].options].find((each) => each.value === value);
    const missingLast = (key, sign) => (a, b) => (a[key] === null) - (b[key] === null) || sign * (a[key] - b[key]);
    const byText = (key) => (a, b) => a[key].localeCompare(b[key], undefined, { numeric: true });
    const sorts = {
      best: (a, b) => BEST_FIRST[a.verdict] - BEST_FIRST[b.verdict] || missingLast("goodness", -1)(a, b),
      id: byText("id"),
      category: byText("category"),
      slowest: missingLast("ms", -1),
      fastest: missingLast("ms", 1),
    };
    const cells = {
      verdict(row) {
        const { dataset, text } = option("verdict", row.verdict);
        return make("td", {}, make("span", { className: "tag " + row.verdict }, `${dataset.glyph} ${text}`));
      },
      case: (row) => make("td", {},
        make("a", { href: row.href, dir: "auto" }, row.title), " ",
        row.change && make("span", { className: "tag" }, option("change", row.change).text),
        row.judge ? make("span", { className: "tag" }, option("judge", row.judge).text) : "",
        make("small", {}, row.detail)),
      category: (row) => make("td", {}, row.category.slice(0, 60)),
      score: (row) => make("td", { className: "number" }, row.score || "–"),
      time: (row) => make("td", { className: "number" }, row.time || "–"),
    };
    const body = one(".cases tbody");
    const unfiltered = [...body.children];
    const more = one(".more");
    const [retry, clear] = ["retry", "clear"].map((name) => make("button", { type: "button", hidden: true }, form.dataset[name] ?? name));
    form.append(retry, clear);
    let loading;
    let typing = false;
    let drawn = "{}"; // the state that the table shows
    let limit = PAGE;

    const script = (src) => new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));
    async function load() {
      await Promise.all(Array.from({ length: form.dataset.pages }, (_, page) => script(`cases.${page + 1}.js`)));
      return (await Promise.all(window.evalpressCases)).flat().map(([href, verdict, change, category, id, title, detail, score, goodness, time, ms, question, answer, judge, expected, , ...tools]) => {
        if (typeof title === "number") title = question.slice(0, title - 1) + "…";
        const text = fold([id, title, detail, question, answer, expected].join("\n"));
        return { href, verdict, change, category, id, title, detail, score, goodness, time, ms, text, judge, tools };
      });
    }

    const state = () => Object.fromEntries(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
    const isFiltered = () => Object.keys(state()).length > 0;
    async function show() {
      drawn = JSON.stringify(state());
      const rows = isFiltered() ? await (loading ??= load()).catch(() => (loading = null)) : [];
      const { q = "", sort, tool, ...wanted } = state(); // it may have changed while the rows loaded
      const failed = isFiltered() && !rows;
      const active = isFiltered() && !failed;
      const words = fold(q).split(/\s+/);
      const found = (rows ?? []).filter((row) => (!tool || row.tools.includes(tool)) &&
        Object.keys(wanted).every((name) => row[name] === wanted[name]) && words.every((word) => row.text.includes(word)));
      if (sort) found.sort(sorts[sort]);
      const line = (row) => make("tr", {}, ...columns.map((name) => cells[name](row)));
      body.replaceChildren(...(active ? found.slice(0, limit).map(line) : unfiltered));
      const output = one("output", form);
      const number = (count) => count.toLocaleString(document.documentElement.lang);
      output.value = active ? form.dataset.count.replace("{shown}", number(found.length)).replace("{total}", number(rows.length)) : "";
      if (active && !found.length) output.value += `. ${form.dataset.none ?? ""}`;
      if (failed) output.value = form.dataset.failed ?? "";
      output.classList.toggle("notice", failed);
      retry.hidden = !failed;
      clear.hidden = !isFiltered();
      more.hidden = !active || found.length <= limit;
      for (const pager of all(".pager")) pager.hidden = active;
    }

    // The address is the one record of the filters, whatever a browser would put back in the form.
    function readAddress() {
      const given = new URLSearchParams(location.search);
      for (const field of fields) {
        const value = given.get(field.name) ?? "";
        if (value && field.options && field.name !== "sort") {
          // A link may ask for what this run has none of.
          const names = JSON.parse(field.dataset.names ?? "{}");
          if (!option(field.name, value)) field.add(new Option(Object.hasOwn(names, value) ? names[value] : value, value));
          field.parentElement.hidden = false;
        }
        field.value = value;
        if (field.selectedIndex < 0) field.value = "";
      }
      typing = false;
      if (JSON.stringify(state()) === drawn) return;
      limit = PAGE;
      show();
    }

    // Each choice is a step for Back, and so is a whole search, but not each of its letters.
    function writeAddress({ target }) {
      const query = String(new URLSearchParams(state()));
      const address = location.pathname + (query && `?${query}#cases`);
      history[typing && target === form.q ? "replaceState" : "pushState"](null, "", address);
      typing = target === form.q;
      limit = PAGE;
      show();
    }

    form.hidden = one(".keys").hidden = false;
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = writeAddress;
    retry.onclick = show;
    clear.onclick = (event) => {
      form.reset();
      writeAddress(event);
    };
    more.onclick = () => {
      limit += PAGE;
      show();
    };
    readAddress();
    addEventListener("popstate", readAddress);
    addEventListener("pageshow", readAddress);
  }
}
