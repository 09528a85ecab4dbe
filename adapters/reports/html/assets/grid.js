// A table with search, filters, sorting and pages. Only a printout has all rows in the document.

const ROWS_PER_PAGE = 50;
const ANY = "all"; // in a menu, whose other values are codes

class Grid {
  #name;
  #table;
  #shown;
  #opensByDefault;
  #state = null;
  #rows = [];
  #toggled = new Set();
  #toggledIn = new Map(); // by address, for Back
  #isPrinting = false;
  #menus = new Map();
  #headers = new Map();
  #search = element("input", { type: "search" });
  #body = element("tbody");
  #status = element("p", { role: "status" });
  #filters = element("p", { class: "on-paper" });
  #openAll = button({}, "", () => this.#toggleAll());
  #previous = button({}, WORDS.previous, () => this.#turn(-1));
  #next = button({}, WORDS.next, () => this.#turn(1));

  constructor(name, host, table) {
    this.#name = name;
    this.#table = table;
    this.#shown = table.columns.filter((column) => !column.detail && column.kind !== "key");
    this.#opensByDefault = "open" in host.dataset;
    const grid = element("table", { "aria-label": host.dataset.title }, this.#head(), this.#body);
    host.replaceChildren(
      this.#controls(),
      this.#filters,
      element("div", { class: "pager" }, this.#status, this.#previous, this.#next),
      element("div", { class: "sheet-of-rows" }, grid),
    );
  }

  // What `state` does not name goes back to its default.
  show(state) {
    if (String(state) === this.#state?.toString()) return;
    this.#state = state;
    const search = state.get("q") ?? "";
    if (this.#search.value !== search) this.#search.value = search;
    const filters = [];
    for (const [column, menu] of this.#menus) {
      const wanted = state.get(column.key);
      const code = column.values.findIndex((value) => String(value ?? "") === wanted);
      menu.querySelector(".missing")?.remove();
      if (wanted !== null && code < 0) {
        menu.add(element("option", { class: "missing", value: code }, `${wanted || WORDS.none} (0)`));
      }
      menu.value = wanted === null ? ANY : code;
      if (wanted !== null) filters.push([column, wanted]);
    }
    this.#rows = this.#sorted(matchingRows(this.#table, search, filters));
    const named = filters.map(([column, wanted]) => `${column.label}: ${wanted || WORDS.none}`);
    if (search) named.unshift(`${WORDS.search}: ${search}`);
    this.#filters.textContent = named.length ? `${WORDS.filtered} — ${named.join(" · ")}` : "";
    this.#toggled = this.#toggledIn.get(String(state)) ?? new Set();
    this.#toggledIn.set(String(state), this.#toggled);
    this.#draw();
  }

  setPrinting(isPrinting) {
    if (this.#isPrinting === isPrinting || !this.#state) return;
    this.#isPrinting = isPrinting;
    this.#draw();
  }

  get #allOpen() {
    return this.#state.has("open") ? this.#state.get("open") === "1" : this.#opensByDefault;
  }

  get #lastPage() {
    return Math.max(1, Math.ceil(this.#rows.length / ROWS_PER_PAGE));
  }

  get #page() {
    return Math.min(this.#lastPage, Math.max(1, parseInt(this.#state.get("page")) || 1));
  }

  #toggleAll() {
    this.#toggledIn.clear();
    this.#change({ open: this.#allOpen ? "0" : "1" });
  }

  // null takes a value out of the address.
  #change(values, replace = false) {
    const state = new URLSearchParams(this.#state);
    for (const [key, value] of Object.entries(values)) {
      if (value === null) state.delete(key);
      else state.set(key, value);
    }
    writeAddress(this.#name, state, { replace });
    this.show(state);
  }

  #controls() {
    this.#search.addEventListener("input", () => {
      const q = this.#search.value || null;
      this.#change({ q, page: null }, Boolean(q) && this.#state.has("q"));
    });
    const search = element("label", { class: "search" }, WORDS.search, this.#search);
    const filters = this.#table.columns.filter((column) => column.filter);
    const menus = filters.map((column) => element("label", {}, column.label, this.#menu(column)));
    return element("div", { class: "controls" }, search, ...menus, this.#openAll);
  }

  #menu(column) {
    const totals = new Uint32Array(column.values.length);
    for (const code of column.codes) totals[code]++;
    const menu = element("select", {}, new Option(WORDS.all, ANY));
    for (const code of orderedCodes(column)) {
      menu.add(new Option(`${column.values[code] || WORDS.none} (${count(totals[code])})`, code));
    }
    menu.addEventListener("change", () => {
      const value = menu.value === ANY ? null : String(column.values[menu.value] ?? "");
      this.#change({ [column.key]: value, page: null });
    });
    this.#menus.set(column, menu);
    return menu;
  }

  #head() {
    for (const column of this.#shown) {
      const style = column.kind === "number" ? { class: "number" } : {};
      const sorter = button({}, column.label, () => this.#sortBy(column));
      this.#headers.set(column, element("th", { scope: "col", ...style }, sorter));
    }
    const unseen = element("span", { class: "unseen" }, WORDS.details);
    const opener = element("th", { scope: "col", class: "opener" }, unseen);
    return element("thead", {}, element("tr", {}, opener, ...this.#headers.values()));
  }

  #sortBy({ key, kind }) {
    const [first, second] = kind === "number" ? [`-${key}`, key] : [key, `-${key}`];
    this.#change({ sort: this.#state.get("sort") === first ? second : first, page: null });
  }

  #sorted(rows) {
    const sort = this.#state.get("sort") ?? "";
    const descending = sort.startsWith("-");
    const chosen = this.#shown.find((column) => column.key === sort.slice(descending));
    for (const [column, header] of this.#headers) {
      if (column === chosen) header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      else header.removeAttribute("aria-sort");
    }
    return chosen ? sortedRows(rows, chosen, descending) : rows;
  }

  // The buttons stay above the rows and are never redrawn, so they keep the focus.
  #turn(step) {
    const page = this.#page + step;
    if (page < 1 || page > this.#lastPage) return;
    this.#change({ page: page > 1 ? page : null });
    const top = this.#search.getBoundingClientRect().top;
    if (top < 0) scrollBy(0, top);
  }

  #draw() {
    const total = this.#rows.length;
    const first = this.#isPrinting ? 0 : (this.#page - 1) * ROWS_PER_PAGE;
    const last = this.#isPrinting ? total : Math.min(total, first + ROWS_PER_PAGE);
    this.#body.replaceChildren();
    for (const row of this.#rows.subarray(first, last)) this.#addRow(row);
    this.#status.textContent = total ? word("range", { first: first + 1, last, total }) : WORDS.noRows;
    this.#openAll.textContent = this.#allOpen ? WORDS.closeAll : WORDS.openAll;
    // Unlike `disabled`, this keeps the keyboard's focus on the button.
    this.#previous.setAttribute("aria-disabled", first === 0);
    this.#next.setAttribute("aria-disabled", last === total);
  }

  #addRow(row) {
    const table = this.#table;
    const opener = element("td", { class: "opener" });
    const cells = this.#shown.map((column) => drawCell(table, column, row));
    const line = this.#body.appendChild(element("tr", {}, opener, ...cells));
    const known = table.columns.filter((column) => column.detail && !isEmpty(valueAt(column, row)));
    if (!known.length) return;

    let details = null;
    const redraw = () => {
      const isOpen = this.#allOpen !== this.#toggled.has(row);
      toggle.setAttribute("aria-expanded", isOpen);
      details?.remove();
      if (!isOpen) return;
      const cell = element("td", { colspan: cells.length + 1 }, drawFacts(table, known, row));
      line.after((details = element("tr", { class: "details" }, cell)));
    };
    const label = `${WORDS.details}: ${cells[0].textContent}`;
    const toggle = button({ class: "toggle", "aria-label": label }, "", () => {
      if (!this.#toggled.delete(row)) this.#toggled.add(row);
      redraw();
    });
    opener.append(toggle);
    redraw();
  }
}
