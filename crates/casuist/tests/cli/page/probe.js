const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const text = (node) => node.textContent.replace(/\s+/g, " ").trim();
const texts = (selector) => all(selector).map(text);
const cells = (selector) => all(selector).map((row) => [...row.cells].map(text));
const box = (node) => node.getBoundingClientRect();
const shown = (selector) => all(selector).filter((it) => it.checkVisibility());
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function choose(selector, value) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event("input", { bubbles: true }));
}

function faults(medium) {
  all("details").forEach((fold) => (fold.open = true));
  const width = document.documentElement.clientWidth;
  const scrolls = (it) => it.scrollHeight > it.clientHeight + 1 && getComputedStyle(it).overflowY !== "visible";
  const labels = shown(".chart text");
  const ticks = shown(".chart text.across");
  const found = {
    "too wide": document.documentElement.scrollWidth > width ? [document.body] : [],
    "cut off": shown(".card *, .verdict *").filter(scrolls),
    "off the sheet": shown("table, .tree").filter((it) => medium === "paper" && box(it).right > width),
    "too small or outside": labels.filter((it) => box(it).height < 11 || box(it).left < 0 || box(it).right > width),
    "on another label": ticks.filter((it, at) => at && overlap(box(it), box(ticks[at - 1]))),
    "outside its row": shown("summary .badge").filter((it) => box(it).bottom > box(it.parentElement).bottom),
    "leads nowhere": all("a[href]").filter((it) => !document.getElementById(it.getAttribute("href").slice(1))),
  };
  return Object.entries(found).flatMap(([fault, nodes]) => nodes.map((it) => `${fault}: ${text(it).slice(0, 40)}`));
}

window.probe = (medium) => {
  if (medium === "paper") {
    for (const rule of document.styleSheets[0].cssRules) {
      if (rule.media) rule.media.mediaText = rule.media.mediaText === "print" ? "all" : "not all";
    }
    dispatchEvent(new Event("beforeprint"));
  }
  const shows = (() => {
    SCRIPT;
  })();
  return { shows, faults: faults(medium) };
};
