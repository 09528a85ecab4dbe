// Draws each kind of value. Crawled text only ever becomes a text node or an attribute's value.

const ORIGIN = document.documentElement.dataset.origin;
const WORDS = JSON.parse(document.getElementById("words").textContent);
const ITEMS_AT_A_TIME = 10;
const URL_IN_TEXT = /(https?:\/\/[^\s"<>、。（）「」／]*[^\s"<>、。（）「」／.,:;)])/;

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

function prose(text) {
  const pieces = text.split(URL_IN_TEXT);
  return element("span", {}, ...pieces.map((piece, at) => (at % 2 ? urlLink(piece) : piece)));
}

// A list that grows on request, since a link in the footer is on every page.
function longList(items, draw) {
  const list = element("ul", { class: "list" });
  const more = button({ class: "plain" }, "", () => grow().querySelector("a")?.focus());
  const left = element("p", { class: "note on-paper" });
  function grow() {
    const shown = list.childElementCount;
    const next = items.slice(shown, shown + Math.max(ITEMS_AT_A_TIME, 4 * shown));
    for (const item of next) list.append(element("li", {}, draw(item)));
    const rest = items.length - list.childElementCount;
    more.textContent = word("more", { count: rest });
    left.textContent = `… +${count(rest)}`;
    more.hidden = left.hidden = !rest;
    return list.children[shown];
  }
  grow();
  return element("div", {}, list, more, left);
}

// The one kind that is parsed: a diff, which the templates have drawn and escaped.
function drawnMarkup(html) {
  const made = element("div");
  made.innerHTML = html;
  return made;
}

const DRAW = {
  text: prose,
  number: count,
  url: urlLink,
  urls: (lines) => longList(lines.split("\n"), urlLink),
  badge: (text, column) => element("span", { class: `badge ${column.tones[text] ?? ""}` }, text),
  code: (text) => element("pre", {}, text),
  pages: (steps, _, table) => longList(pageNumbers(steps), (number) => urlLink(table.pages[number])),
  markup: drawnMarkup,
};

function isEmpty(value) {
  return value === null || value === "";
}

function drawValue(table, column, row) {
  const value = valueAt(column, row);
  return isEmpty(value) ? "" : DRAW[column.kind](value, column, table);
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
