// Shows the view that the address names.

const views = [...document.querySelectorAll(".view")];
const grids = new Map();
let shown = null;

async function fill(view, state) {
  const address = location.hash;
  const host = view.querySelector(".grid");
  if (view.id === "page") {
    const { title, content } = await drawPage(state.get("url") ?? "");
    if (address !== location.hash) return;
    view.querySelector("h2").textContent = title;
    view.lastElementChild.replaceChildren(...content);
  } else if (host) {
    const table = await tableOf(view.id);
    if (!grids.has(view)) grids.set(view, new Grid(view.id, host, table));
    if (address === location.hash) grids.get(view).show(state);
  }
}

async function showView() {
  const { name, state } = readAddress();
  const current = views.find((view) => view.id === name) ?? views[0];
  const isAnother = shown && (current !== shown || current.id === "page");
  shown = current;
  if (current.id === "page") current.lastElementChild.replaceChildren();
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${current.dataset.tab ?? current.id}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  if (isAnother) {
    current.querySelector("h2").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  try {
    await fill(current, state);
  } catch (error) {
    current.append(element("p", { role: "alert" }, `${WORDS.failed} (${error.message})`));
  }
  setPrinting(onPaper.matches);
  // The runs stand above their changes, which would otherwise open out of sight.
  if (current.id === "history" && state.has("run")) current.querySelector(".grid").scrollIntoView();
}

function setPrinting(isPrinting) {
  for (const [view, grid] of grids) grid.setPrinting(isPrinting && view === shown);
}

const onPaper = matchMedia("print");
onPaper.addEventListener("change", () => setPrinting(onPaper.matches));
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(onPaper.matches));
addEventListener("hashchange", showView);
showView();
