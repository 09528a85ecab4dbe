// A table with search, filters, sorting and pages. Only one page of rows is ever in the document.

const ROWS_PER_PAGE = 50;

class Grid {
  #table;
  #shown;
  #menus = new Map();
  #headers = new Map();
  #sort = null;
  #rows = [];
  #first = 0;
  #search = element("input", { type: "search" });
  #body = element("tbody");
  #status = element("p", { role: "status" });
  #openAll = button({}, "", () => this.#setAllOpen(!this.#allOpen));
  #allOpen = false;
  #previous = button({}, "Previous", () => this.#turn(-1));
  #next = button({}, "Next", () => this.#turn(1));

  constructor(host, table) {
    const { name } = host.dataset;
    this.#table = table;
    this.#shown = table.columns.filter((column) => !column.detail);
    const grid = element("table", {}, this.#head(), this.#body);
    host.replaceChildren(
      this.#controls(name),
      element("div", { class: "scroller", role: "group", "aria-label": name, tabindex: 0 }, grid),
      element("div", { class: "pager" }, this.#status, this.#previous, this.#next),
    );
    this.#find();
    // Diffs are what a reader comes for.
    this.#setAllOpen(table.columns.some((column) => column.kind === "markup"));
  }

  // `wanted` holds a value for some columns' labels, as in `Condition=Broken`.
  filterBy(wanted) {
    this.#search.value = "";
    for (const [column, menu] of this.#menus) {
      const code = column.values.indexOf(wanted.get(column.label));
      menu.value = wanted.has(column.label) && code >= 0 ? code : "";
    }
    this.#find();
  }

  #controls(name) {
    this.#search.addEventListener("input", () => this.#find());
    const search = element("label", { class: "search" }, `Search ${name}`, this.#search);
    const filters = this.#table.columns.filter((column) => column.filter);
    const menus = filters.map((column) => element("label", {}, column.label, this.#menu(column)));
    return element("div", { class: "controls" }, search, ...menus, this.#openAll);
  }

  #menu(column) {
    const totals = new Uint32Array(column.values.length);
    for (const code of column.codes) totals[code]++;
    const menu = element("select", {}, new Option("All", ""));
    for (const code of orderedCodes(column)) {
      menu.add(new Option(`${column.values[code] || "None"} (${count(totals[code])})`, code));
    }
    menu.addEventListener("change", () => this.#find());
    this.#menus.set(column, menu);
    return menu;
  }

  #head() {
    for (const column of this.#shown) {
      const style = column.kind === "number" ? { class: "number" } : {};
      const sorter = button({}, column.label, () => this.#sortBy(column));
      this.#headers.set(column, element("th", { scope: "col", ...style }, sorter));
    }
    const opener = element("th", { scope: "col" }, element("span", { class: "unseen" }, "Details"));
    return element("thead", {}, element("tr", {}, opener, ...this.#headers.values()));
  }

  #sortBy(column) {
    const again = this.#sort?.column === column;
    const descending = again ? !this.#sort.descending : column.kind === "number";
    this.#headers.get(this.#sort?.column)?.removeAttribute("aria-sort");
    this.#headers.get(column).setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.#sort = { column, descending };
    this.#find();
  }

  #find() {
    const chosen = [...this.#menus].filter(([, menu]) => menu.value !== "");
    const filters = chosen.map(([column, menu]) => [column, Number(menu.value)]);
    const rows = matchingRows(this.#table.columns, this.#search.value, filters);
    this.#rows = this.#sort ? sortedRows(rows, this.#sort.column, this.#sort.descending) : rows;
    this.#first = 0;
    this.#draw();
  }

  #turn(pages) {
    const first = this.#first + pages * ROWS_PER_PAGE;
    if (first < 0 || first >= this.#rows.length) return;
    this.#first = first;
    this.#draw();
    this.#search.scrollIntoView({ block: "center" });
  }

  #setAllOpen(open) {
    this.#allOpen = open;
    this.#openAll.textContent = open ? "Close all" : "Open all";
    this.#draw();
  }

  #draw() {
    const total = this.#rows.length;
    const last = Math.min(total, this.#first + ROWS_PER_PAGE);
    this.#body.replaceChildren();
    for (const row of this.#rows.subarray(this.#first, last)) this.#addRow(row);
    this.#status.textContent = total
      ? `${count(this.#first + 1)}–${count(last)} of ${count(total)}`
      : "No rows match.";
    // Unlike `disabled`, this keeps the keyboard's focus on the button.
    this.#previous.setAttribute("aria-disabled", this.#first === 0);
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
    const setOpen = (open) => {
      toggle.setAttribute("aria-expanded", open);
      details?.remove();
      details = null;
      if (!open) return;
      const cell = element("td", { colspan: cells.length + 1 }, drawDetails(table, known, row));
      line.after((details = element("tr", { class: "details" }, cell)));
    };
    const label = `Details of ${cells[0].textContent}`;
    const toggle = button({ class: "toggle", "aria-label": label }, "", () => setOpen(!details));
    opener.append(toggle);
    setOpen(this.#allOpen);
  }
}
