// Brings a loaded page to rest, and tells what a visitor can see of it. It clicks nothing.
(async () => {
  const MOST_PARTS = 600;
  const MOST_STAND_INS = 10;
  const MOST_SIBLINGS = 50;
  const MOST_STOPS = 12;
  const MOST_WAITS = 12;
  const WAIT_MS = 80;
  const CONTROLS = "button,input:not([type=hidden]),select,textarea,summary,[role=button]";
  const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";
  const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";
  const CONSENT = /cookie|consent|gdpr|クッキー|同意/i;
  const CAROUSEL = /carousel|slider|slideshow|swiper|slick|splide|marquee|ticker/i;

  const { pause } = window.__nitpicker;
  const root = document.documentElement;
  const body = document.body ?? root;
  const all = (selector, within = body) => [...within.querySelectorAll(selector)];
  const styleOf = (element) => getComputedStyle(element);
  const words = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 60).toWellFormed();
  const namesOf = (element) =>
    ["id", "class", "aria-roledescription"].map((name) => element.getAttribute(name)).join(" ");

  function* lineOf(element) {
    for (let at = element; at && at !== body && at !== root; at = at.parentElement) yield at;
  }

  // Each animation jumps to its end. One without an end is taken off.
  function freeze() {
    for (const animation of document.getAnimations()) {
      try {
        animation.finish();
      } catch {
        animation.cancel();
      }
    }
  }

  async function goTo(top) {
    scrollTo({ left: 0, top, behavior: "instant" });
    await pause(0);
    freeze();
  }

  // An element without a size of its own may still show what floats in it.
  function rectOf(element) {
    const own = element.getBoundingClientRect();
    if ((own.width > 1 && own.height > 1) || styleOf(element).overflow !== "visible") return own;
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  }

  function boxOf(element) {
    const { x, y, width, height } = rectOf(element);
    return [x + scrollX, y + scrollY, width, height].map(Math.round);
  }

  // The window takes its overflow from <html>, or else from <body>.
  function scrollsSideways() {
    const own = styleOf(root).overflowX;
    return !/hidden|clip/.test(own === "visible" ? styleOf(body).overflowX : own);
  }

  // What lies in a pane that scrolls can be brought into view, so the pane stands for it.
  function within(span, pane, overflow) {
    if (overflow === "visible") return span;
    return /auto|scroll/.test(overflow) ? pane : [Math.max(span[0], pane[0]), Math.min(span[1], pane[1])];
  }

  function isWithinReach(element) {
    let { left, right, top, bottom } = rectOf(element);
    let { position } = styleOf(element);
    for (const around of lineOf(element.parentElement)) {
      const style = styleOf(around);
      if (position === "fixed") break;
      if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
      position = style.position;
      if (/^(inline|contents)$/.test(style.display)) continue;
      const edge = around.getBoundingClientRect();
      [left, right] = within([left, right], [edge.left, edge.right], style.overflowX);
      [top, bottom] = within([top, bottom], [edge.top, edge.bottom], style.overflowY);
    }
    const isFixed = position === "fixed";
    const beyond = !isFixed && scrollsSideways() ? root.scrollWidth - root.clientWidth : 0;
    const start = styleOf(body).direction === "rtl" ? -beyond : 0;
    const isOnPage = right > start && left < start + innerWidth + beyond && bottom + (isFixed ? 0 : scrollY) > 0;
    return isOnPage && right - left > 1 && bottom - top > 1;
  }

  function isShown(element) {
    if (styleOf(element).display === "contents") return [...element.children].some(isShown);
    const isDrawn = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return isDrawn && isWithinReach(element);
  }

  const isOpaque = (colour) => colour.startsWith("rgb(");
  const pictures = all("img,video,canvas,svg,iframe");

  // Text in the colour of its ground. Over a picture or a layer, the ground is not known.
  function blendsIn(element) {
    if (!element.textContent.trim() || element.querySelector("img,svg")) return false;
    const { color, textShadow } = styleOf(element);
    const line = [...lineOf(element), body, root];
    const ground = line.find((around) => isOpaque(styleOf(around).backgroundColor)) ?? root;
    const behind = styleOf(ground).backgroundColor;
    if (color !== (isOpaque(behind) ? behind : "rgb(255, 255, 255)") || textShadow !== "none") return false;
    if (all("*", element).some((inner) => styleOf(inner).color !== color)) return false;
    const isLayered = (around) => {
      const style = styleOf(around);
      const isTinted = around !== ground && style.backgroundColor !== "rgba(0, 0, 0, 0)";
      const hasLayer = ["::before", "::after"].some((it) => getComputedStyle(around, it).position === "absolute");
      const isLifted = around !== ground && style.position !== "static";
      return isTinted || hasLayer || isLifted || style.backgroundImage !== "none";
    };
    const { left, right, top, bottom } = rectOf(element);
    const overlaps = (it) => it.left < right && it.right > left && it.top < bottom && it.bottom > top;
    return !line.slice(0, line.indexOf(ground) + 1).some(isLayered) && !pictures.map(rectOf).some(overlaps);
  }

  // A loading screen that never goes: it fills the window, and offers no way on.
  function curtain() {
    return [...lineOf(document.elementFromPoint(innerWidth / 2, innerHeight / 2))].find((element) => {
      const { position, backgroundColor, opacity, zIndex } = styleOf(element);
      const { width, height } = element.getBoundingClientRect();
      const fills = width >= root.clientWidth && height >= innerHeight && !(zIndex < 1);
      const isWall = position === "fixed" && opacity === "1" && isOpaque(backgroundColor);
      return fills && isWall && !element.querySelector(`a[href],iframe,${CONTROLS}`);
    });
  }

  // Dialogs and consent banners come and go, so they are neither judged nor pictured.
  const isBanner = (element) =>
    /fixed|sticky/.test(styleOf(element).position) &&
    !element.querySelector("nav,main,h1") &&
    CONSENT.test(`${namesOf(element)} ${element.textContent}`);
  const passing = [
    ...all(DIALOGS).filter((dialog) => !dialog.querySelector("nav,main")),
    ...all("div,section,aside,form").filter(isBanner),
  ];
  const carousels = all("[class],[id],[aria-roledescription]").filter(
    (element) => CAROUSEL.test(namesOf(element)) && !element.querySelector("main"),
  );

  function nameOf(element) {
    const isButton = element.matches("input[type=submit],input[type=button],input[type=reset]");
    const said = element.matches("select,textarea") ? "" : isButton ? element.value : element.textContent;
    const given = ["aria-label", "title", "placeholder", "name", "href"].map((name) => element.getAttribute(name));
    const names = [said, element.labels?.[0]?.textContent, element.querySelector("img")?.alt, ...given];
    return names.map(words).find(Boolean) ?? element.localName;
  }

  function partOf(element) {
    const kind = element.matches(HEADINGS) ? "heading" : element.matches("a") ? "link" : "control";
    const region = element.closest("main,footer,aside")?.localName ?? "";
    const name = nameOf(element);
    const target = kind === "link" ? element.pathname : "";
    const steady = kind === "heading" ? name : name.replace(/\d+/g, "0");
    // A styled checkbox is drawn by its label.
    const labels = element.matches("input[type=checkbox],input[type=radio],input[type=file]") ? element.labels : [];
    const elements = [element, ...labels];
    return { key: [kind, region, steady, target].join("|"), name, elements };
  }

  // The longest paragraphs stand for the main text, which is hidden when all of them are.
  function mainText() {
    const main = document.querySelector("main,[role=main]") ?? document.querySelector("article") ?? body;
    const ownText = ({ childNodes }) =>
      [...childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("").trim();
    const blocks = all("p,li,td,dd,div,blockquote,pre", main).filter((block) => !block.closest("nav,footer"));
    const texts = blocks.map((block) => [block, ownText(block).length]).filter(([, length]) => length >= 20);
    return texts.sort((one, other) => other[1] - one[1]).slice(0, 40).map(([block]) => block);
  }

  const isPassing = (element) => passing.some((around) => around.contains(element));
  // On a long page, links give way to controls and headings.
  const elements = new Set([
    ...all(`${CONTROLS},${HEADINGS}`).slice(0, MOST_PARTS / 2),
    ...all("header a[href],nav a[href],footer a[href]").slice(0, MOST_PARTS / 4),
    ...all("a[href]"),
  ]);
  const parts = [...elements].filter((element) => !isPassing(element)).slice(0, MOST_PARTS).map(partOf);
  const text = mainText().filter((element) => !isPassing(element));
  if (text.length) {
    const opening = words(text[0].textContent).slice(0, 40).toWellFormed();
    parts.unshift({ key: "text", name: `${opening}…`, elements: text });
  }

  function notice() {
    const cover = passing.some(isShown) ? null : curtain();
    const isSeen = (element) => isShown(element) && !blendsIn(element) && (!cover || cover.contains(element));
    for (const part of parts) part.seen ??= part.elements.find(isSeen);
  }

  // A script may fade things in by itself, which no freezing stops.
  async function rest() {
    const state = () => all("[style]").slice(0, MOST_PARTS).map((element) => element.getAttribute("style")).join();
    for (let waits = 0, last = ""; waits < MOST_WAITS && last !== (last = state()); waits++) {
      await pause(WAIT_MS);
      freeze();
    }
  }

  await Promise.race([document.fonts.ready, pause(1000)]);
  await goTo(0);
  await rest();
  notice();
  // Some things show only while they are in the window.
  const waiting = parts.filter((part) => !part.seen).map((part) => boxOf(part.elements[0]));
  const below = waiting.filter(([, y, width]) => width && y > innerHeight / 2);
  const screens = below.map(([, y]) => Math.floor((2 * y) / innerHeight));
  for (const screen of [...new Set(screens)].slice(0, MOST_STOPS)) {
    await goTo(((screen - 0.5) * innerHeight) / 2);
    await pause(WAIT_MS * 1.5);
    freeze();
    notice();
  }
  if (scrollY) await goTo(0);

  // What is shown in the place of a hidden element: those of its own kind beside it.
  function shownSiblings(element) {
    const hidden = [...lineOf(element)].filter((around) => !isShown(around));
    const isAlike = (one, other) =>
      one.localName === other.localName &&
      (!one.classList.length || !other.classList.length || [...one.classList].some((name) => other.classList.contains(name)));
    const beside = (unit) => [...unit.parentElement.children].slice(0, MOST_SIBLINGS);
    return hidden.flatMap((unit) => beside(unit).filter((other) => isAlike(unit, other) && isShown(other)));
  }

  function told(part) {
    const { key, name, seen, elements: [element] } = part;
    if (seen || !element.isConnected) return seen && { key, name, seen: true, box: boxOf(seen), standIns: [] };
    const siblings = shownSiblings(element);
    const carousel = carousels.find((around) => around.contains(element));
    // A carousel hides its other slides, and the arrow that leads past its end.
    const isArrow = carousel && key.startsWith("control") && isShown(carousel);
    if (isArrow || siblings.some((sibling) => carousel?.contains(sibling))) return null;
    const keysIn = (sibling) => parts.filter((other) => sibling.contains(other.seen ?? null)).map((other) => other.key);
    const standIns = siblings.slice(0, MOST_STAND_INS).map((sibling) => keysIn(sibling).slice(0, MOST_STAND_INS));
    return { key, name, seen: false, box: [0, 0, 0, 0], standIns };
  }

  const byKey = new Map();
  for (const part of parts.map(told).filter(Boolean)) {
    if (!byKey.get(part.key)?.seen) byKey.set(part.key, part);
  }

  const page = document.scrollingElement ?? root;
  const overflow = scrollsSideways() ? Math.max(0, page.scrollWidth - innerWidth) : 0;
  const sticksOut = (element) => element.getBoundingClientRect().right >= page.scrollWidth - 1;
  const widest = overflow ? all("*").find(sticksOut) : null;
  const moving = [...carousels, ...all("video,iframe,canvas,marquee,img[src*='.gif' i]")].filter(isShown).map(boxOf);
  for (const element of passing) element.style.setProperty("opacity", "0", "important");
  document.activeElement?.style?.setProperty("caret-color", "transparent");
  freeze();
  return { parts: [...byKey.values()], overflow, overflowing: widest && boxOf(widest), moving, height: page.scrollHeight };
})();
