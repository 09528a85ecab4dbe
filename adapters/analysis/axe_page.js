// Runs once in a window, after axe-core. It returns what the adapter calls for each page.
(locale) => {
  if (locale) axe.configure({ locale });

  const { Color, getContrast } = axe.commons.color;
  const WHITE = new Color(255, 255, 255, 1);
  const SAFE_CONTRAST = 4.6; // axe asks for 4.5 at most
  const BAND = 100; // pixels of height, by which backgrounds are looked up
  const LAST_BAND = 1e5;

  const memoized = (compute) => {
    const known = new Map();
    return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
  };
  const bandsOf = ({ top, bottom }) => {
    const [first, last] = [top, bottom].map((y) => Math.min(Math.max(Math.floor(y / BAND), 0), LAST_BAND));
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  };
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const encloses = (a, b) =>
    a.left <= b.left + 1 && b.right <= a.right + 1 && a.top <= b.top + 1 && b.bottom <= a.bottom + 1;

  const colour = memoized((text) => (text.startsWith("rgb") ? new Color().parseString(text) : null));
  const backgroundOf = (element) => colour(styleOf(element).backgroundColor);
  let styleOf, isBlended; // each page gets new ones
  const forgetStyles = () => {
    styleOf = memoized((element) => getComputedStyle(element));
    isBlended = memoized((element) => {
      const style = element && styleOf(element);
      const blends = style && (style.opacity !== "1" || style.mixBlendMode !== "normal");
      return Boolean(element && (blends || isBlended(element.parentElement)));
    });
  };
  const isSunken = (element) =>
    Boolean(element) && (styleOf(element).zIndex < 0 || isSunken(element.parentElement));

  // If a text is plainly readable on its nearest opaque ancestor, this gives that `base`, and a
  // test of other backgrounds.
  const readable = (element) => {
    const style = styleOf(element);
    const text = colour(style.webkitTextFillColor);
    const isDrawnOver = style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px";
    if (text?.alpha !== 1 || isDrawnOver || isBlended(element)) return null;
    let base = element;
    for (; base && backgroundOf(base)?.alpha !== 1; base = base.parentElement) {
      if (backgroundOf(base)?.alpha !== 0) return null;
    }
    const suffices = (behind) => behind?.alpha === 1 && getContrast(behind, text) >= SAFE_CONTRAST;
    return suffices(base ? backgroundOf(base) : WHITE) ? { base, suffices } : null;
  };

  // Looks up the elements that pass `test` by the boxes that they overlap.
  const overlapping = (test) => {
    const bands = memoized(() => []);
    for (const element of document.querySelectorAll("*")) {
      if (!test(element)) continue;
      const box = element.getBoundingClientRect();
      for (const band of bandsOf(box)) bands(band).push({ element, box });
    }
    return (box) =>
      bandsOf(box).flatMap((band) => bands(band).filter((other) => overlap(other.box, box)));
  };
  const boxWithContent = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    const [own, content] = [element.getBoundingClientRect(), range.getBoundingClientRect()];
    return {
      left: Math.min(own.left, content.left),
      top: Math.min(own.top, content.top),
      right: Math.max(own.right, content.right),
      bottom: Math.max(own.bottom, content.bottom),
    };
  };

  // axe spends most of its time on finding what lies behind each text. This finds the texts for
  // which that is plain and the contrast is enough. axe judges all others, so no finding is lost.
  const plainContrast = () => {
    if (Array.from(document.querySelectorAll("*")).some((one) => one.shadowRoot)) return () => false;
    const paintedAt = overlapping((element) => backgroundOf(element)?.alpha !== 0);
    return (element) => {
      const { base, suffices } = readable(element) ?? {};
      if (!suffices) return false;
      // The nearest opaque ancestor hides those around it, if nothing can have left it.
      const box = boxWithContent(element);
      const isCovered = base && encloses(base.getBoundingClientRect(), box) && !isSunken(element);
      if (base && !isCovered && !suffices(WHITE)) return false;
      return paintedAt(box).every(
        (other) =>
          (isCovered && other.element.contains(base)) ||
          (!isBlended(other.element) && suffices(backgroundOf(other.element))),
      );
    };
  };

  // Such a link stands out from its text, whatever its colours are.
  const isUnderlinedAlone = (link) => {
    const { display, textDecorationLine } = getComputedStyle(link);
    let isAlone = display === "inline" && textDecorationLine === "underline";
    for (let outer = link.parentElement; isAlone && outer; outer = outer.parentElement) {
      isAlone = getComputedStyle(outer).textDecorationLine === "none";
    }
    return isAlone;
  };

  const hasOwnText = (element) =>
    element.matches("input, select, textarea") ||
    Array.from(element.childNodes).some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const isBlock = (element) => /^(block|list-item|table|flex|grid)$|^table-/.test(styleOf(element).display);
  const mayCover = (element) => {
    const { backgroundImage, position } = styleOf(element);
    const paints = backgroundOf(element)?.alpha !== 0 || backgroundImage !== "none";
    const isPicture = element.matches("img, svg, video, canvas, iframe, object");
    return (paints || isPicture || position !== "static") && isShown(element);
  };

  // Yields each element whose verdict other wording could change, by moving or resizing things,
  // with the nearest ancestor that holds all that the verdict depends on.
  function* layoutBound(pale) {
    let coveringAt;
    for (const element of document.querySelectorAll("*")) {
      const { display, overflowX, overflowY } = styleOf(element);
      if (display !== "contents" && !element.checkVisibility()) continue;
      if (pale.has(element) || (hasOwnText(element) && !readable(element))) {
        coveringAt ??= overlapping(mayCover);
        let around = element;
        for (const other of coveringAt(boxWithContent(element))) {
          if (other.element.contains(element)) continue;
          while (!around.contains(other.element)) around = around.parentElement;
        }
        yield [element, around];
      }
      if (element.matches("a[href], [role~=link i]") && !isBlock(element) && !isUnderlinedAlone(element)) {
        let block = element.parentElement ?? element;
        while (block.parentElement && !isBlock(block)) block = block.parentElement;
        const isAlone = block === element.parentElement && block.childElementCount === 1 && !hasOwnText(block);
        if (!isAlone && !/^inline-/.test(display)) yield [element, block];
      }
      const links = /auto|scroll/.test(overflowX + overflowY) && element.querySelectorAll("a[href]:not([tabindex])");
      const mayScrollUnreached = links && !Array.prototype.some.call(links, isShown);
      if (mayScrollUnreached || element.matches("[style*=important i]")) yield [element, element];
    }
  }

  // Or a colour would be judged halfway through a transition. The end of one can start another.
  const endAnimations = () => {
    for (let round = 0, running; round < 10 && (running = runningAnimations()).length; round++) {
      for (const animation of running) {
        const isEndless = animation.effect.getComputedTiming().endTime === Infinity;
        if (isEndless) animation.cancel();
        else animation.finish();
      }
    }
  };
  const runningAnimations = () =>
    document.getAnimations().filter((one) => one.playState === "running" && one.timeline === document.timeline);

  const spare = (id, isSureToPass) => {
    const { matches } = axe.utils.getRule(id);
    const doubtful = (element, ...rest) => !isSureToPass(element) && matches(element, ...rest);
    axe.configure({ rules: [{ id, matches: doubtful }] });
  };
  let hasPlainContrast;
  spare("color-contrast", (element) => hasPlainContrast(element));
  spare("link-in-text-block", isUnderlinedAlone);

  return {
    // Writing over the document keeps axe loaded, and its code compiled.
    show: (url, html) =>
      new Promise((resolve) => {
        history.replaceState(null, "", url);
        document.open();
        addEventListener("load", () => resolve(), { once: true });
        document.write(html);
        document.close();
      }),

    audit: async (without) => {
      scrollTo({ left: 0, top: 0, behavior: "instant" });
      endAnimations();
      forgetStyles();
      hasPlainContrast = plainContrast();
      const rules = Object.fromEntries(without.map((id) => [id, { enabled: false }]));
      const options = { resultTypes: ["violations"], iframes: false, preload: false, selectors: false };
      const { violations } = await axe.run(document, { rules, elementRef: true, ...options });
      const numbers = new Map(Array.from(document.querySelectorAll("*"), (one, at) => [one, at]));
      const numberOf = (element) => numbers.get(element) ?? 0; // or it is in a shadow tree
      const faults = violations.flatMap(({ id, impact, help, helpUrl, nodes }) =>
        nodes.map(({ element, html }) => [id, impact, `${help} (${helpUrl})`, numberOf(element), html]),
      );
      const pale = violations.find(({ id }) => id === "color-contrast")?.nodes.map((node) => node.element);
      const bound = Array.from(layoutBound(new Set(pale)), (pair) => pair.map(numberOf));
      return JSON.stringify([faults, bound, numbers.size]);
    },
  };
}
