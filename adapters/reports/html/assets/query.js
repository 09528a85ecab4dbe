// Unpacks a table, and finds and orders its rows. A row is a number; see packing.py.

const SEARCHED_KINDS = ["text", "url", "urls", "badge", "code", "mentions"];
const collator = new Intl.Collator(undefined, { numeric: true });

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

function valueAt(column, row) {
  return column.values[column.codes[row]];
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

function searchable(column) {
  // Of mentions only the link texts count, and not the page numbers.
  const text = (value) =>
    column.kind === "mentions" ? value.replace(/,\[[\d,]+\]\]/g, "") : value;
  return (column.searchable ??= column.values.map((value) => folded(text(String(value ?? "")))));
}

// Every word must be somewhere in the row. `filters` maps a column to the code it must have.
function matchingRows(columns, search, filters) {
  let rows = Uint32Array.from(columns[0].codes.keys());
  for (const [column, code] of filters) rows = rows.filter((row) => column.codes[row] === code);
  const searched = columns.filter((column) => SEARCHED_KINDS.includes(column.kind));
  for (const word of folded(decoded(search)).split(/\s+/).filter(Boolean)) {
    const found = new Uint8Array(columns[0].codes.length);
    for (const column of searched) {
      const hits = searchable(column).map((value) => value.includes(word));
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
  if (kind === "badge" && !/^\d/.test(values[0])) return codes;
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
