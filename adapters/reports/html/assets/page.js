// The view of one URL, put together from the rows that the other views have on it.

function rowsAbout(table, url) {
  return [...filteredRows(table, [[table.by.url, url]])];
}

// The rows whose column of pages names the URL.
function rowsNaming(table, column, url, rows = filteredRows(table, [])) {
  const number = table.pages.indexOf(url);
  return number < 0 ? [] : [...rows].filter((row) => pageNumbers(valueAt(column, row)).includes(number));
}

// A link may name a URL with its fragment, with a closing slash, or by a redirect to it.
function resolvedUrl(links, events, named) {
  const url = named.split("#")[0];
  const isKnown = (one) => links.by.url.values.includes(one) || events.by.url.values.includes(one);
  const known = [url, url.replace(/\/$/, "")].find(isKnown);
  if (known) return known;
  const code = links.by.redirects.values.findIndex((urls) => urls.split("\n").includes(url));
  return code < 0 ? url : valueAt(links.by.url, links.by.redirects.codes.indexOf(code));
}

function pageCard(title, ...content) {
  const body = content.some(Boolean) ? content : [element("p", { class: "note" }, WORDS.none)];
  return element("div", { class: "card" }, element("h3", {}, title), ...body);
}

// Each row gets a line of the first keys, and below it the facts of the others.
function itemList(table, rows, headline, facts = [], lead = () => "") {
  if (!rows.length) return "";
  const item = (row) => {
    const line = headline.map((key) => drawValue(table, table.by[key], row));
    const details = drawFacts(table, facts.map((key) => table.by[key]), row);
    return element("li", {}, element("p", { class: "headline" }, lead(row), ...line), details);
  };
  return element("ul", { class: "items" }, ...rows.map(item));
}

async function drawPage(named) {
  const [pages, links, findings, events] = await Promise.all(
    ["pages", "links", "findings", "events"].map(tableOf),
  );
  const url = resolvedUrl(links, events, named);
  const [page] = rowsAbout(pages, url);
  const [link] = rowsAbout(links, url);
  const timeline = rowsAbout(events, url);
  const titleIn = (table, row) => (row === undefined ? "" : valueAt(table.by.title, row));
  const broken = filteredRows(links, [[links.by.condition, WORDS.isBroken]]);
  const facts = ["condition", "status", "media", "redirects", "texts"].map((key) => links.by[key]);
  const live = { href: url, target: "_blank", rel: "noreferrer" };
  const runOf = (row) => element("strong", {}, word("run", { run: valueAt(events.by.run, row) }));
  const now = [
    pageCard(
      WORDS.status,
      link === undefined ? element("p", {}, WORDS.unlinked) : drawFacts(links, facts, link),
      page === undefined ? "" : drawFacts(pages, pages.columns.slice(2), page),
    ),
    pageCard(WORDS.referrers, link === undefined ? "" : drawValue(links, links.by.referrers, link)),
  ];
  const own = rowsNaming(findings, findings.by.pages, url);
  const spoiling = rowsNaming(links, links.by.referrers, url, broken);
  const toRead = [
    pageCard(WORDS.findings, itemList(findings, own, ["state", "level", "message"], ["why", "fix", "since"])),
    pageCard(WORDS.broken, itemList(links, spoiling, ["status", "url"], ["texts"])),
    pageCard(WORDS.timeline, itemList(events, timeline, ["day", "effect", "kind"], ["diff"], runOf)),
  ];
  const stacks = [toRead, now].map((cards) => element("div", { class: "stack" }, ...cards));
  const address = /^https?:\/\//.test(url) ? element("a", live, WORDS.live) : "";
  return {
    title: titleIn(pages, page) || titleIn(events, timeline[0]) || url,
    content: [
      element("p", { class: "lead url" }, `${url} `, address),
      element("div", { class: "columns" }, ...stacks),
    ],
  };
}
