"use strict";

const folded = (text) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[_\s]+/g, " ").toLowerCase().trim();
const inOrder = (texts) =>
  [...new Set(texts)].sort(new Intl.Collator(document.documentElement.lang, { numeric: true }).compare);

// A phrase starts where a word does. "Article 14" is in neither "Article 140" nor "Article 14-1".
function pattern(phrase) {
  const literal = phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\d])${literal}${/\d$/.test(phrase) ? "(?!-?\\d)" : ""}`, "u");
}

function offer(select, texts) {
  select.length = 1;
  select.append(...inOrder(texts).map((text) => new Option(text, text)));
  select.disabled = select.length === 1;
}

function prepare(suite) {
  const items = (name, describe) =>
    [...suite.querySelector(name).content.children].map((node) => ({
      node,
      text: folded(node.textContent),
      ...describe(node),
    }));
  const facts = items(".all-facts", (node) => ({
    name: node.firstChild.textContent.trim(),
    value: node.lastChild.textContent,
  }));
  const articles = items(".all-articles", (node) => ({ names: [node.dataset.title, node.textContent] }));
  const chosen = (all, indices) => indices.split(" ").filter(Boolean).map((at) => all[at]);
  const rows = [...suite.querySelectorAll(".cases tbody")].map((node) => ({
    node,
    facts: chosen(facts, node.dataset.facts),
    articles: chosen(articles, node.dataset.articles),
    results: [...node.querySelectorAll(".results > *")].map((it) => ({ text: folded(it.textContent) })),
  }));

  for (const row of rows) {
    const summary = row.node.querySelector(".whole summary");
    const fill = () => {
      const pair = Object.assign(document.createElement("div"), { className: "pair listed" });
      for (const list of [row.facts, row.articles]) {
        pair.appendChild(document.createElement("section")).append(...list.map((it) => it.node.cloneNode(true)));
      }
      summary.after(pair);
    };
    summary?.addEventListener("click", fill, { once: true });
  }

  const box = suite.querySelector(".search");
  const [search, article, fact, value] = box.querySelectorAll("input, select");
  offer(article, articles.flatMap((it) => it.names));
  offer(fact, facts.map((it) => it.name));
  box.hidden = false;
  box.addEventListener("input", (event) => {
    if (event.target === fact) {
      offer(value, facts.filter((it) => it.name === fact.value).map((it) => it.value));
    }
    const phrases = search.value.split(/[,;]\s/).map(folded).filter(Boolean).map(pattern);
    const isWanted = (it) => it.name === fact.value && (!value.value || it.value === value.value);
    for (const row of rows) {
      const all = [...row.facts, ...row.articles, ...row.results];
      row.node.hidden = !(
        phrases.every((phrase) => all.some((it) => phrase.test(it.text))) &&
        (!article.value || row.articles.some((it) => it.names.includes(article.value))) &&
        (!fact.value || row.facts.some(isWanted))
      );
    }
    box.querySelector("output").value = `${rows.filter((row) => !row.node.hidden).length} / ${rows.length}`;
  });
}
document.querySelectorAll(".suite").forEach(prepare);

// Not every browser unfolds what a link leads to.
function reveal(id) {
  const target = document.getElementById(id);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  return target;
}
reveal(location.hash.slice(1))?.scrollIntoView();

// A link to an article leads to its heading. From there, one button leads on to the rule, and one back.
const wayBack = document.querySelector(".way-back");
let followed, sought;
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  reveal(link.getAttribute("href").slice(1));
  sought?.classList.remove("sought");
  [followed, sought] = [link, link.dataset.line && reveal(link.dataset.line)];
  sought?.classList.add("sought");
  wayBack.hidden = !link.closest("main");
  wayBack.lastElementChild.hidden = !sought;
});
wayBack.lastElementChild.addEventListener("click", () => sought.scrollIntoView());
wayBack.firstElementChild.addEventListener("click", () => {
  wayBack.hidden = true;
  followed.focus({ preventScroll: true });
  followed.scrollIntoView({ block: "center" });
});

// Paper cannot be unfolded. The files of a long law print only if the reader has opened them.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open], .file, .technical, .others)")];
  unfolded.forEach((fold) => (fold.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((fold) => (fold.open = false)));
