// Shows the view that the address names, as in `#links?Condition=Broken`.
// A table is unpacked when it is first seen.

const views = [...document.querySelectorAll(".view")];
const grids = new Map();

function gridOf(view) {
  const host = view.querySelector(".grid");
  if (host && !grids.has(view)) {
    const grid = unpack(view.querySelector("script").textContent).then(
      (table) => new Grid(host, table),
      (error) => {
        host.textContent = `This browser could not open the table (${error.message}).`;
      },
    );
    grids.set(view, grid);
  }
  return grids.get(view);
}

async function showView({ moveFocus }) {
  const [name, query] = location.hash.slice(1).split("?");
  const current = views.find((view) => view.id === name) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${current.id}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  if (moveFocus) current.querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
  const grid = await gridOf(current);
  if (query !== undefined) grid?.filterBy(new URLSearchParams(query));
}

addEventListener("hashchange", () => showView({ moveFocus: true }));
showView({ moveFocus: false });
