// Draws each kind of value. Crawled text only ever becomes a text node or an attribute's value.

const ORIGIN = document.documentElement.dataset.origin;
const ITEMS_AT_A_TIME = 20;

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

function urlLink(url) {
  if (!/^https?:\/\//.test(url)) return url;
  const isOwn = url === ORIGIN || url.startsWith(`${ORIGIN}/`);
  const text = isOwn ? url.slice(ORIGIN.length) || "/ (home)" : url;
  return element("a", { class: "url", href: url, target: "_blank", rel: "noreferrer" }, text);
}

// A list that grows on request, since a link in the footer is on every page.
function longList(items, draw) {
  const list = element("ul");
  const more = button({}, "", () => grow().querySelector("a")?.focus());
  function grow() {
    const shown = list.childElementCount;
    const next = items.slice(shown, shown + Math.max(ITEMS_AT_A_TIME, shown));
    list.append(...next.map((item) => element("li", {}, ...draw(item))));
    more.textContent = `Show more (${count(items.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === items.length;
    return list.children[shown];
  }
  grow();
  return element("div", {}, list, more);
}

function mentionList(json, pages) {
  const mentions = JSON.parse(json).flatMap(([text, through, steps]) => {
    let page = 0;
    return steps.map((step) => ({ page: pages[(page += step)], text, through }));
  });
  return longList(mentions, ({ page, text, through }) => [
    urlLink(page),
    text && ` as “${text}”`,
    ...(through ? [" through ", urlLink(through)] : []),
  ]);
}

// The one kind that is parsed: a diff, which the templates have drawn and escaped.
function drawnMarkup(html) {
  const made = element("div");
  made.innerHTML = html;
  return made;
}

const DRAW = {
  text: String,
  number: count,
  url: urlLink,
  urls: (lines) => longList(lines.split("\n"), (url) => [urlLink(url)]),
  badge: (text) => element("span", { class: "badge", "data-value": text }, text),
  code: (text) => element("pre", {}, text),
  mentions: mentionList,
  markup: drawnMarkup,
};

function isEmpty(value) {
  return value === null || value === "";
}

function drawValue(table, column, row) {
  const value = valueAt(column, row);
  return isEmpty(value) ? "" : DRAW[column.kind](value, table.pages);
}

function drawCell(table, column, row) {
  // Free text may break anywhere; a word from a menu must not. "badge" styles the span.
  const isProse = column.kind === "text" && !column.filter;
  const style = isProse ? "prose" : column.kind === "badge" ? "text" : column.kind;
  return element("td", { class: style }, drawValue(table, column, row));
}

function drawDetails(table, columns, row) {
  if (columns[0].kind === "markup") return element("div", {}, drawValue(table, columns[0], row));
  const facts = columns.flatMap((column) => [
    element("dt", {}, column.label),
    element("dd", {}, drawValue(table, column, row)),
  ]);
  return element("div", {}, element("dl", { class: "facts" }, ...facts));
}
