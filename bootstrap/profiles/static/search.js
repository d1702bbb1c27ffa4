"use strict";

// PEOPLE, from people.js, has a row for each person, fullest first: the fields of card(), then aliases.
const SHOWN = 48;
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss" };

const [query, status, results, browse] = ["query", "status", "results", "browse"].map((id) =>
  document.getElementById(id),
);

function fold(text) {
  const letters = text.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "");
  return letters.replace(/[øłđðıæœþß]/g, (letter) => PLAIN[letter]).replace(/[^\p{L}\p{N}\n ]/gu, " ");
}

// Folding one long text is much faster than folding each line.
const foldLines = (line) => fold(PEOPLE.map(line).join("\n")).split("\n");
const names = foldLines((row) => ` ${row[1]} ${row.slice(6).join(" ")} `);
const details = foldLines((row) => `${row[2]} ${row[3]}`);

// Whole words of a name come first, then beginnings of them, then anything in a name or description.
function find(words) {
  const whole = words.map((word) => ` ${word} `);
  const opening = words.map((word) => ` ${word}`);
  const tiers = [[], [], []];
  let at = 0;
  const named = (word) => names[at].includes(word);
  const held = (word) => named(word) || details[at].includes(word);
  for (; at < PEOPLE.length; at++) {
    if (words.every(held)) {
      tiers[!opening.every(named) ? 2 : whole.every(named) ? 0 : 1].push(PEOPLE[at]);
    }
  }
  return [].concat(...tiers);
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function card([id, name, description, lifespan, initials, hue]) {
  const monogram = element("span", { className: `monogram h${hue}`, ariaHidden: "true" }, initials);
  const lines = [description, lifespan].map((line) => element("small", {}, line));
  const words = element("span", {}, element("strong", { dir: "auto" }, name), ...lines);
  return element("li", {}, element("a", { className: "card", href: `people/${id}.html` }, monogram, words));
}

function search() {
  const words = fold(query.value).split(" ").filter(Boolean);
  const found = words.length ? find(words) : [];
  const count = found.length === 1 ? "1 person" : `${found.length.toLocaleString("en")} people`;
  const report = found.length > SHOWN ? `The first ${SHOWN} of ${count}` : count;
  status.textContent = !words.length ? "" : found.length ? report : "Nobody matches. Try fewer words.";
  results.replaceChildren(...found.slice(0, SHOWN).map(card));
  browse.hidden = found.length > 0;
}

query.addEventListener("input", () => {
  search();
  // The back button then returns to these results.
  history.replaceState(null, "", `?${new URLSearchParams({ q: query.value })}`);
});
query.form.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.click();
});
document.addEventListener("keydown", (event) => {
  const stops = [query, ...results.querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = event.key === "/" && at !== 0 ? query : at >= 0 && step ? stops[at + step] : null;
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

query.value ||= new URLSearchParams(location.search).get("q") ?? "";
search();
