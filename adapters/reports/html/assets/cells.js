// Draws each kind of value. Crawled text only ever becomes a text node or an attribute's value.

const ORIGIN = document.documentElement.dataset.origin;
const WORDS = JSON.parse(document.getElementById("words").textContent);
const ITEMS_AT_A_TIME = 10;

function word(name, values = {}) {
  return WORDS[name].replace(/\{(\w+)\}/g, (_, key) => count(values[key]));
}

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(attributes, label, action) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

function count(number) {
  return number.toLocaleString("en");
}

function isOwn(url) {
  return Boolean(ORIGIN) && (url === ORIGIN || url.startsWith(`${ORIGIN}/`));
}

// A URL leads to its own view in the report.
function urlLink(url) {
  if (!/^https?:\/\//.test(url)) return url;
  const text = isOwn(url) ? url.slice(ORIGIN.length) || WORDS.home : url;
  return element("a", { class: "url", href: `#page?${new URLSearchParams({ url })}` }, text);
}

// A sentence comes as its words and its URLs in turn.
function sentence(pieces) {
  const drawn = pieces.map((piece, at) => (at % 2 ? urlLink(piece) : piece));
  return element("span", { class: "sentence" }, ...drawn);
}

function outsideLink(url, text) {
  return /^https?:\/\//.test(url) ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, text) : "";
}

// A list that grows on request, since a link in the footer is on every page. Paper gets all of it.
function longList(items, draw) {
  const list = element("ul", { class: "list" });
  const more = button({ class: "plain" }, "", () => {
    const shown = wanted;
    show((wanted += Math.max(ITEMS_AT_A_TIME, 4 * shown)));
    list.children[shown].querySelector("a")?.focus();
  });
  let wanted = ITEMS_AT_A_TIME;
  function show(length) {
    while (list.childElementCount > length) list.lastChild.remove();
    for (const item of items.slice(list.childElementCount, length)) list.append(element("li", {}, draw(item)));
    more.textContent = word("more", { count: items.length - list.childElementCount });
    more.hidden = items.length <= length;
  }
  show(wanted);
  const whole = element("div", { class: "long" }, list, more);
  whole.setPrinting = (isPrinting) => show(isPrinting ? Infinity : wanted);
  return whole;
}

function drawMention(table, { number, text }) {
  return element("span", {}, urlLink(table.pages[number]), text && ` ${text}`);
}

// The one kind that is parsed: a diff, which the templates have drawn and escaped.
function drawnMarkup(html) {
  const made = element("div");
  made.innerHTML = html;
  return made;
}

const DRAW = {
  text: (text, column, _, row) => sentence(piecesAt(column, row)),
  number: count,
  url: urlLink,
  urls: (lines) => longList(lines.split("\n"), urlLink),
  badge: (text, column) => element("span", { class: `badge ${column.tones[text] ?? ""}` }, text),
  code: (text) => element("pre", {}, text),
  pages: (cell, _, table) => longList(mentionsIn(cell), (mention) => drawMention(table, mention)),
  guide: (url) => outsideLink(url, WORDS.guide),
  markup: drawnMarkup,
};

function isEmpty(value) {
  return value === null || value === "";
}

function drawValue(table, column, row) {
  const value = valueAt(column, row);
  return isEmpty(value) ? "" : DRAW[column.kind](value, column, table, row);
}

function drawCell(table, column, row) {
  // Free text may break anywhere; a word from a menu must not.
  const style = column.kind === "text" && !column.filter ? "prose" : `is-${column.kind}`;
  const attributes = { class: style, "data-label": column.label };
  return element("td", attributes, drawValue(table, column, row));
}

function drawFacts(table, columns, row) {
  const known = columns.filter((column) => !isEmpty(valueAt(column, row)));
  const diffs = known.filter((column) => column.kind === "markup");
  const facts = known
    .filter((column) => column.kind !== "markup")
    .flatMap((column) => [
      element("dt", {}, column.label),
      element("dd", {}, drawValue(table, column, row)),
    ]);
  const list = facts.length ? element("dl", { class: "facts" }, ...facts) : "";
  return element("div", {}, ...diffs.map((column) => drawValue(table, column, row)), list);
}
