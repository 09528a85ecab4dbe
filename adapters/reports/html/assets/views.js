// Shows the view that the address names.

const views = [...document.querySelectorAll(".view")];
const grids = new Map();
const drawnPages = new Map(); // so that Back finds their lists as long as they were
let shown = null;

async function fill(view, state) {
  const address = location.hash;
  const host = view.querySelector(".grid");
  if (view.id === "page") {
    const url = state.get("url") ?? "";
    if (!drawnPages.has(url)) drawnPages.set(url, drawPage(url));
    const { title, content } = await drawnPages.get(url);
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
  const [address, place] = [location.hash, placeOfStep()];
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
  if (address !== location.hash) return;
  if (place !== undefined) scrollTo(0, place);
  // The runs stand above their changes, which would otherwise open out of sight.
  else if (current.id === "history" && state.has("run")) current.querySelector(".grid").scrollIntoView();
}

function setPrinting(isPrinting) {
  for (const [view, grid] of grids) grid.setPrinting(isPrinting && view === shown);
  for (const list of shown.querySelectorAll(".long")) list.setPrinting(isPrinting);
}

const onPaper = matchMedia("print");
onPaper.addEventListener("change", () => setPrinting(onPaper.matches));
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(onPaper.matches));
addEventListener("scroll", keepPlace);
addEventListener("click", keepPlace, { capture: true });
addEventListener("hashchange", showView);
showView();
