// What every page does: guarded forms, copy buttons, drafts, and staying up to date.
import "./drafts.js";
import "./live.js";

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  if (!navigator.clipboard) return; // Without https there is none, and the text is left selected.
  await navigator.clipboard.writeText(field.value);
  button.textContent = button.dataset.copy;
});

for (const tab of document.querySelectorAll(".tabs > [aria-current]")) {
  const hidden = tab.getBoundingClientRect().right - tab.parentNode.getBoundingClientRect().right;
  if (hidden > 0) tab.parentNode.scrollLeft += hidden + 24;
}
document.querySelector(".areas [aria-current]")?.scrollIntoView({ block: "nearest" });
(document.querySelector("[aria-invalid]") ?? document.querySelector("[role=alert]"))?.scrollIntoView({ block: "center" });
