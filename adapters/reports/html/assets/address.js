// The address holds the whole state of a view, as in `#links?condition=Broken&q=pdf&sort=-count`.

function readAddress() {
  const [name, ...query] = location.hash.slice(1).split("?");
  return { name, state: new URLSearchParams(query.join("?")) };
}

// Each step gets an entry for Back, except for further letters of one search.
function writeAddress(name, state, { replace }) {
  const query = state.toString();
  history[replace ? "replaceState" : "pushState"]({ step: Math.random() }, "", `#${name}${query && `?${query}`}`);
}

// The browser would scroll before a view is drawn, so the place of each step is kept here.
const places = new Map();
history.scrollRestoration = "manual";

function keepPlace() {
  if (history.state) places.set(history.state.step, scrollY);
}

// It is undefined for a step that is new.
function placeOfStep() {
  if (!history.state) history.replaceState({ step: Math.random() }, "");
  return places.get(history.state.step);
}
