// Runs before a page's own scripts. It tells when the page is quiet, and reads it.
(() => {
  window.open = () => null;
  history.back = history.go = () => {}; // the tab's history holds other pages of the crawl
  if (window !== window.top) return;

  // These are no redirects: a download, a posted form, a link to another program.
  window.navigation?.addEventListener("navigate", (event) => {
    const isWeb = /^https?:/.test(event.destination.url);
    if (event.downloadRequest !== null || event.formData || !isWeb) event.preventDefault();
  });

  const { submit: send } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function submit() {
    // Even a prevented submission stops the parser.
    if (this.getAttribute("method")?.toLowerCase() !== "post") send.call(this);
  };

  const STILL_MS = 40;
  const LONGEST_TIMER_CHAIN = 4; // a longer chain is a poll or an animation
  const MOST_SCROLL_STEPS = 40;

  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;
  const now = performance.now.bind(performance);
  const sleep = (ms) => new Promise((done) => later(done, ms));
  const nextFrame = () => new Promise((done) => onFrame(() => later(done)));

  const timersDue = new Map();
  let chain = 0;
  window.setTimeout = function setTimeout(callback, delay, ...rest) {
    const place = chain + 1;
    const id = later(() => {
      timersDue.delete(id);
      chain = place;
      try {
        if (typeof callback === "function") callback.apply(window, rest);
        else (0, eval)(String(callback));
      } finally {
        chain = 0;
      }
    }, delay);
    if (place <= LONGEST_TIMER_CHAIN) timersDue.set(id, now() + (Number(delay) || 0));
    return id;
  };
  window.clearTimeout = window.clearInterval = function clearTimeout(id) {
    timersDue.delete(id);
    cancel(id);
  };

  let lastEdit = 0;
  new MutationObserver(() => (lastEdit = now())).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["href", "src", "srcset"],
  });

  let lazyImages = [];
  const isBusy = (until) =>
    now() - lastEdit < STILL_MS ||
    [...timersDue.values()].some((due) => due < until) ||
    lazyImages.some((image) => !image.complete);

  // Waits for the load event, then up to `patience` ms for timers, edits and lazy images.
  async function untilQuiet(patience) {
    if (document.readyState !== "complete") {
      await new Promise((done) => {
        document.addEventListener("readystatechange", () => {
          if (document.readyState === "complete") later(done);
        });
      });
    }
    const end = now() + patience;
    await nextFrame();
    do await sleep(STILL_MS);
    while (now() < end && isBusy(end));
  }

  let watchesScrolling = false;
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function addEventListener(type, ...rest) {
    watchesScrolling ||= type === "scroll" || type === "scrollend";
    return listen.call(this, type, ...rest);
  };
  const { observe: watch } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function observe(target) {
    watchesScrolling = true;
    return watch.call(this, target);
  };

  // An app often scrolls a pane, not the window.
  function scroller() {
    const overflow = (element) => element.scrollHeight - element.clientHeight;
    const page = document.scrollingElement;
    if (page && overflow(page) > 0) return page;
    return [...document.querySelectorAll("*")]
      .filter((pane) => overflow(pane) > 0 && /auto|scroll/.test(getComputedStyle(pane).overflowY))
      .sort((one, other) => overflow(other) - overflow(one))[0];
  }

  // The height is taken once, so that an endless feed ends.
  async function scrollThrough(pane) {
    const distance = pane.scrollHeight - pane.clientHeight;
    const step = Math.max(pane.clientHeight, distance / MOST_SCROLL_STEPS);
    for (let top = 0; top < distance + step; top += step) {
      pane.scrollTo({ top, behavior: "instant" });
      await nextFrame();
    }
  }

  // A busy browser can miss that a lazy image came into view, so it is told outright.
  function loadNow(image) {
    const written = image.getAttribute("loading");
    image.setAttribute("loading", "eager");
    image.setAttribute("loading", written);
  }

  // Each stop costs a frame, so a page that no script watches is not scrolled.
  async function scroll() {
    const pane = (watchesScrolling || window.onscroll || document.onscroll) && scroller();
    if (pane) await scrollThrough(pane);
    lazyImages = [...document.querySelectorAll("img[loading=lazy i]")].filter(
      (image) => !image.complete && image.checkVisibility(),
    );
    lazyImages.forEach(loadNow);
    return Boolean(pane) || lazyImages.length > 0;
  }

  const text = (value) => String(value).toWellFormed();

  function images() {
    return [...document.querySelectorAll("img")].map((image) => {
      const { width, height } = image.getBoundingClientRect();
      return {
        src: text(image.src),
        current_src: text(image.currentSrc),
        alt: text(image.alt),
        is_lazy: image.loading === "lazy",
        source_code: text(image.outerHTML),
        width,
        height,
        natural_width: image.naturalWidth,
        natural_height: image.naturalHeight,
      };
    });
  }

  function html() {
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return text(doctype + (document.documentElement?.outerHTML ?? ""));
  }

  function mentioned() {
    const links = "link[rel~=icon i],link[rel~=apple-touch-icon i],link[rel~=manifest i]";
    return [...document.querySelectorAll(links)].map((link) => text(link.href));
  }

  // The page's HTML leaves shadow roots out. A closed one cannot be entered.
  function shadowLinks() {
    const links = [];
    const roots = [document];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) roots.push(element.shadowRoot);
        if (root !== document && element.matches("a[href],area[href]")) links.push(element);
      }
    }
    // A link's words often come through a slot.
    const words = (node) =>
      node.nodeType === Node.TEXT_NODE
        ? node.data
        : [...(node.assignedNodes?.({ flatten: true }) ?? node.childNodes)].map(words).join("");
    return links.map((link) =>
      [link.getAttribute("href"), link.getAttribute("aria-label") || words(link)].map(text),
    );
  }

  const read = (whole) => ({
    images: images(),
    html: whole ? html() : "",
    mentioned: whole ? mentioned() : [],
    shadowLinks: whole ? shadowLinks() : [],
  });

  // Ends the page without a navigation. Opening the document drops its nodes and listeners.
  function retire() {
    document.open();
    for (let id = later(() => {}); id > 0; id--) cancel(id);
    window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
    window.name = "";
    sessionStorage.clear();
    document.close();
    return true;
  }

  const pause = (ms) => sleep(ms).then(nextFrame);

  const probe = Object.freeze({ pause, untilQuiet, scroll, read, retire });
  Object.defineProperty(window, "__nitpicker", { value: probe });
})();
