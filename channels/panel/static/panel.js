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

(document.querySelector("[aria-invalid]") ?? document.querySelector("[role=alert]"))?.scrollIntoView({ block: "center" });
