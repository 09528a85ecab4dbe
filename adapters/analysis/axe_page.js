// Runs once in a window, after axe-core. It returns what the adapter calls for each page.
(locale) => {
  if (locale) axe.configure({ locale });

  const { Color, getContrast } = axe.commons.color;
  const WHITE = new Color(255, 255, 255, 1);
  const SAFE_CONTRAST = 4.6; // axe asks for 4.5 at most
  const BAND = 100; // pixels of height, by which backgrounds are looked up

  const memoized = (compute) => {
    const known = new Map();
    return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
  };
  const bandsOf = ({ top, bottom }) => {
    const first = Math.floor(top / BAND);
    return Array.from({ length: Math.floor(bottom / BAND) - first + 1 }, (_, at) => first + at);
  };
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const encloses = (a, b) =>
    a.left <= b.left + 1 && b.right <= a.right + 1 && a.top <= b.top + 1 && b.bottom <= a.bottom + 1;

  // axe spends most of its time on finding what lies behind each text. This finds the texts for
  // which that is plain and the contrast is enough. axe judges all others, so no finding is lost.
  const plainContrast = () => {
    const styleOf = memoized((element) => getComputedStyle(element));
    const colour = memoized((text) => (text.startsWith("rgb") ? new Color().parseString(text) : null));
    const backgroundOf = (element) => colour(styleOf(element).backgroundColor);
    const isBlended = memoized((element) => {
      const style = element && styleOf(element);
      const blends = style && (style.opacity !== "1" || style.mixBlendMode !== "normal");
      return Boolean(element && (blends || isBlended(element.parentElement)));
    });
    const isSunken = (element) =>
      Boolean(element) && (styleOf(element).zIndex < 0 || isSunken(element.parentElement));

    const painted = memoized(() => []);
    for (const element of document.querySelectorAll("*")) {
      if (element.shadowRoot) return () => false;
      if (backgroundOf(element)?.alpha === 0) continue;
      const box = element.getBoundingClientRect();
      if (box.height > 1e7) return () => false;
      for (const band of bandsOf(box)) painted(band).push({ element, box });
    }

    return (element) => {
      const style = styleOf(element);
      const text = colour(style.webkitTextFillColor);
      const isDrawnOver = style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px";
      if (text?.alpha !== 1 || isDrawnOver || isBlended(element)) return false;

      const range = document.createRange();
      range.selectNodeContents(element);
      const [own, content] = [element.getBoundingClientRect(), range.getBoundingClientRect()];
      const box = {
        left: Math.min(own.left, content.left),
        top: Math.min(own.top, content.top),
        right: Math.max(own.right, content.right),
        bottom: Math.max(own.bottom, content.bottom),
      };
      if (box.bottom - box.top > 1e7) return false;

      // The nearest opaque ancestor hides those around it, if nothing can have left it.
      let base = element;
      for (; base && backgroundOf(base)?.alpha !== 1; base = base.parentElement) {
        if (backgroundOf(base)?.alpha !== 0) return false;
      }
      const suffices = (behind) => behind?.alpha === 1 && getContrast(behind, text) >= SAFE_CONTRAST;
      if (!suffices(base ? backgroundOf(base) : WHITE)) return false;
      const isCovered = base && encloses(base.getBoundingClientRect(), box) && !isSunken(element);
      if (base && !isCovered && !suffices(WHITE)) return false;
      return bandsOf(box).every((band) =>
        painted(band).every(
          (other) =>
            !overlap(other.box, box) ||
            (isCovered && other.element.contains(base)) ||
            (!isBlended(other.element) && suffices(backgroundOf(other.element))),
        ),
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
      hasPlainContrast = plainContrast();
      const rules = Object.fromEntries(without.map((id) => [id, { enabled: false }]));
      const options = { resultTypes: ["violations"], iframes: false, preload: false, selectors: false };
      const { violations } = await axe.run(document, { rules, ...options });
      return JSON.stringify(
        violations.map(({ id, impact, help, helpUrl, nodes }) => (
          { id, impact, help, helpUrl, elements: nodes.map((node) => node.html) }
        )),
      );
    },
  };
}
