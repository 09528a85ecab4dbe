// The address holds the whole state of a view, as in `#links?condition=Broken&q=pdf&sort=-count`.

function readAddress() {
  const [name, ...query] = location.hash.slice(1).split("?");
  return { name, state: new URLSearchParams(query.join("?")) };
}

// Each step gets an entry for Back, except for further letters of one search.
function writeAddress(name, state, { replace }) {
  const query = state.toString();
  history[replace ? "replaceState" : "pushState"](null, "", `#${name}${query && `?${query}`}`);
}
