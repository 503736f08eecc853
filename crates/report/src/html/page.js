"use strict";

const folded = (text) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[_\s]+/g, " ").toLowerCase();

for (const suite of document.querySelectorAll(".suite")) {
  const box = suite.querySelector(".search");
  const rows = [...suite.querySelectorAll(".cases tbody tr")];
  let texts;
  box.hidden = false;
  box.querySelector("input").addEventListener("input", (event) => {
    const cellsOf = (row) => [...row.querySelectorAll("td, td > *")].map((it) => it.textContent);
    texts ??= rows.map((row) => folded(cellsOf(row).join(" ")));
    const words = folded(event.target.value).split(" ");
    rows.forEach((row, at) => (row.hidden = !words.every((word) => texts[at].includes(word))));
    box.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} / ${rows.length}`;
  });
}

// Not every browser unfolds what a link leads to.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  return target;
}
addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? ""));
reveal(location.hash)?.scrollIntoView();

// Paper cannot be unfolded. The files of a long law print only if the reader has opened them.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open], .file, .technical)")];
  unfolded.forEach((fold) => (fold.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((fold) => (fold.open = false)));
