// The view of one URL, put together from the rows that the other views have on it.

function rowsAbout(table, url) {
  return [...filteredRows(table, [[table.by.url, url]])];
}

// What a row's cell of pages says of the URL, if it names it.
function mentionOf(table, column, row, url) {
  table.numbers ??= new Map(table.pages.map((page, number) => [page, number]));
  const wanted = table.numbers.get(url);
  return wanted === undefined ? undefined : mentionsIn(valueAt(column, row)).find(({ number }) => number === wanted);
}

function namesUrl(column, row, url) {
  return piecesAt(column, row).some((piece, at) => at % 2 && piece.split("#")[0] === url);
}

// A link may name a URL with its fragment, or with a closing slash.
function resolvedUrl(tables, named) {
  const url = named.split("#")[0];
  const isKnown = (one) => tables.some((table) => table.by.url.values.includes(one));
  return [url, decoded(url), url.replace(/\/$/, "")].find(isKnown);
}

// Without content, it shows the words for `nothing`, or is left out if there are none.
function pageCard(title, nothing, ...content) {
  const hasContent = content.some(Boolean);
  if (!hasContent && !nothing) return "";
  const body = hasContent ? content : [element("p", { class: "note" }, nothing)];
  return element("div", { class: "card" }, element("h3", {}, title), ...body);
}

function drawValues(table, row, ...keys) {
  return keys.map((key) => drawValue(table, table.by[key], row));
}

function factsOf(table, row, ...keys) {
  return row === undefined ? "" : drawFacts(table, keys.map((key) => table.by[key]), row);
}

// `draw` gives the parts of a row's first line, and then what stands below it.
function itemList(rows, draw) {
  const item = ([line, ...rest]) => element("li", {}, element("p", { class: "headline" }, ...line), ...rest);
  return rows.length ? element("ul", { class: "items" }, ...rows.map(draw).map(item)) : "";
}

// A finding has the words and the code of its first page. This page's own are in its violations.
function findingList(findings, violations, url, isPage) {
  const onPage = rowsAbout(violations, url);
  const isAbout = (row) =>
    mentionOf(findings, findings.by.pages, row, url) ||
    (!isPage && (namesUrl(findings.by.message, row, url) || namesUrl(findings.by.alike, row, url)));
  return itemList([...filteredRows(findings, [])].filter(isAbout), (row) => {
    const own = onPage.filter((one) => valueAt(violations.by.finding, one) === valueAt(findings.by.id, row));
    const [first, ...others] = own.length ? own.map((one) => [violations, one]) : [[findings, row]];
    const badges = drawValues(findings, row, "state", "level");
    return [
      [...badges, ...drawValues(...first, "message")],
      factsOf(...first, "code"),
      ...others.flatMap((one) => [element("p", {}, ...drawValues(...one, "message")), factsOf(...one, "code")]),
      factsOf(findings, row, "why", "fix", "guide", "since"),
    ];
  });
}

function brokenList(links, url) {
  const broken = [...filteredRows(links, [[links.by.condition, WORDS.isBroken]])];
  const mention = (row) => mentionOf(links, links.by.mentions, row, url);
  return itemList(broken.filter(mention), (row) => [[...drawValues(links, row, "status", "url"), mention(row).text]]);
}

function timelineOf(events, rows) {
  return itemList(rows, (row) => {
    const run = element("strong", {}, word("run", { run: valueAt(events.by.run, row) }));
    return [[run, ...drawValues(events, row, "day", "effect", "kind")], factsOf(events, row, "diff")];
  });
}

async function drawPage(named) {
  const [pages, links, detours, events, findings, violations] = await Promise.all(
    ["pages", "links", "detours", "events", "findings", "violations"].map(tableOf),
  );
  const known = resolvedUrl([links, detours, events], named);
  const url = known ?? named;
  const [[page], [link], [detour]] = [pages, links, detours].map((table) => rowsAbout(table, url));
  const timeline = rowsAbout(events, url);
  const isPage = page !== undefined;
  const cell = (table, key, row) => (row === undefined ? "" : valueAt(table.by[key], row));
  const isDetour = cell(detours, "target", detour) || cell(detours, "remark", detour);
  const isListed = link !== undefined;
  const remark = isPage || !cell(links, "mentions", link) ? [] : ["title"];
  const status = isDetour
    ? factsOf(detours, detour, "status", "target", "remark")
    : factsOf(links, link, "condition", "status", ...remark, "media", "redirects");
  const referrers = isListed
    ? drawValues(links, link, "mentions", "referrers")
    : detour === undefined ? [] : drawValues(detours, detour, "referrers");
  const now = [
    pageCard(WORDS.status, known ? WORDS.unlinked : WORDS.unknown, status, isPage ? drawFacts(pages, pages.columns.slice(2), page) : ""),
    pageCard(WORDS.referrers, (isListed || isDetour) && WORDS.none, ...referrers),
  ];
  const toRead = [
    pageCard(WORDS.findings, isPage && (WORDS.notAnalyzed || WORDS.none), findingList(findings, violations, url, isPage)),
    pageCard(WORDS.broken, isPage && WORDS.none, brokenList(links, url)),
    pastOf(url),
    pageCard(WORDS.timeline, known && WORDS.none, timelineOf(events, timeline)),
  ];
  const stacks = [toRead, now].filter((cards) => cards.some(Boolean));
  return {
    title: cell(pages, "title", page) || cell(events, "title", timeline[0]) || url,
    content: [
      element("p", { class: "lead url" }, `${url} `, outsideLink(url, WORDS.live)),
      element("div", { class: "columns" }, ...stacks.map((cards) => element("div", { class: "stack" }, ...cards))),
    ],
  };
}
