// The pictures of the visual check, which the templates have drawn.

function pastOf(url) {
  const past = [...document.querySelectorAll("template.past")].find((one) => one.dataset.url === url);
  return past ? past.content.firstElementChild.cloneNode(true) : "";
}

document.addEventListener("click", ({ target }) => target.closest?.(".shots figure")?.classList.toggle("large"));
