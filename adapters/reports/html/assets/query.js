// Unpacks a table, and finds and orders its rows. A row is a number; see packing.py.

const SEARCHED_KINDS = ["text", "url", "urls", "badge", "code", "markup", "pages"];
const collator = new Intl.Collator(undefined, { numeric: true });

const tables = new Map();

// Each view's table is unpacked when it is first needed.
function tableOf(name) {
  if (!tables.has(name)) tables.set(name, unpack(document.querySelector(`#${name} > script`).textContent));
  return tables.get(name);
}

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const table = await new Response(json).json();
  table.by = Object.fromEntries(table.columns.map((column) => [column.key, column]));
  for (const column of table.columns) {
    column.pieces = column.values;
    column.values = column.values.map((value) => (Array.isArray(value) ? value.join("") : value));
  }
  return table;
}

function valueAt(column, row) {
  return column.values[column.codes[row]];
}

function piecesAt(column, row) {
  return [column.pieces[column.codes[row]]].flat();
}

// A cell of pages holds the steps from one page's number to the next, and a text for each page.
function mentionsIn(cell) {
  const [steps, ...texts] = cell.split("\n");
  let number = 0;
  const mention = (step, at) => ({ number: (number += Number(step)), text: texts[at] ?? "" });
  return steps ? steps.split(",").map(mention) : [];
}

// Full-width and half-width letters find each other.
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

// The tables hold Japanese URLs decoded, but the address bar copies them encoded.
function decoded(text) {
  return text.replace(/(%[89a-f][0-9a-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };

function textOf(markup) {
  const text = markup.replace(/<\/?b>/g, "").replace(/<[^>]*>/g, " ");
  return text.replace(/&(?:lt|gt|amp|#34|#39);/g, (entity) => ENTITIES[entity]);
}

// For each of a column's values, whether it holds the word.
function hitsIn(table, column, word) {
  const text = { markup: textOf, pages: (cell) => cell.replace(/^.*/, "") }[column.kind] ?? String;
  column.searchable ??= column.values.map((value) => folded(text(value ?? "")));
  const hits = column.searchable.map((value) => value.includes(word));
  if (column.kind !== "pages") return hits;
  const pages = (table.searchable ??= table.pages.map(folded)).map((url) => url.includes(word));
  column.numbers ??= column.values.map((cell) => Uint32Array.from(mentionsIn(cell), ({ number }) => number));
  return hits.map((hit, code) => hit || column.numbers[code].some((number) => pages[number]));
}

// `filters` pairs a column with the value that it must have, as text.
function filteredRows(table, filters) {
  let rows = new Uint32Array(table.columns[0].codes.length).map((_, row) => row);
  for (const [column, wanted] of filters) {
    const code = column.values.findIndex((value) => String(value ?? "") === wanted);
    rows = rows.filter((row) => column.codes[row] === code);
  }
  return rows;
}

// Every word must be somewhere in the row.
function matchingRows(table, search, filters) {
  let rows = filteredRows(table, filters);
  const searched = table.columns.filter((column) => column.searched && SEARCHED_KINDS.includes(column.kind));
  for (const word of folded(decoded(search)).split(/\s+/).filter(Boolean)) {
    const found = new Uint8Array(table.columns[0].codes.length);
    for (const column of searched) {
      const hits = hitsIn(table, column, word);
      if (!hits.includes(true)) continue;
      for (const row of rows) found[row] |= hits[column.codes[row]];
    }
    rows = rows.filter((row) => found[row]);
  }
  return rows;
}

// A column's codes, in the order of their values.
function orderedCodes(column) {
  const { kind, values } = column;
  const codes = [...values.keys()];
  if (kind === "number") return codes.sort((a, b) => values[a] - values[b]);
  if (kind === "badge" && !/^\d/.test(values[0])) {
    const order = Object.keys(column.tones);
    const rank = (code) => (order.includes(values[code]) ? order.indexOf(values[code]) : order.length);
    return codes.sort((a, b) => rank(a) - rank(b));
  }
  return codes.sort((a, b) => collator.compare(values[a] ?? "", values[b] ?? ""));
}

function sortedRows(rows, column, descending) {
  if (!column.ranks) {
    column.ranks = new Uint32Array(column.values.length);
    orderedCodes(column).forEach((code, rank) => (column.ranks[code] = rank));
  }
  const { ranks, codes } = column;
  const sign = descending ? -1 : 1;
  return rows.sort((a, b) => sign * (ranks[codes[a]] - ranks[codes[b]]) || a - b);
}
