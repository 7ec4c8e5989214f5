// What was typed survives anything that draws its page again: choosing a customer, a tab, or another form's button.
// `data-sets` around a link or a search names the fields that it fills in itself.
const STORED = "tiergate.draft";
const PLACE = `${document.body.dataset.member} ${location.pathname}`; // Someone else may sign in on this tab.

const stored = JSON.parse(sessionStorage.getItem(STORED));
sessionStorage.removeItem(STORED);
// What has no field on this drawing of the page may have one on the next.
const carried = new Map(stored?.place === PLACE ? stored.typed : []);
let leaving;

const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const valueOf = (field) => (isTick(field) ? field.checked : field.value);
const drawnValueOf = (field) =>
  isTick(field) ? field.defaultChecked
  : field.options ? (field.querySelector("[selected]") ?? field.options[0])?.value
  : field.defaultValue;

function fields() {
  const all = document.querySelectorAll("form[method=post] :is(input, select, textarea)[name]");
  return [...all].filter((field) => !["hidden", "password", "file"].includes(field.type));
}

function keyOf(field) {
  const form = field.closest("[data-draft]")?.dataset.draft ?? field.form.elements._form?.value;
  return [form, field.name, isTick(field) ? field.value : ""].join(" ");
}

function save() {
  if (!leaving) return;
  for (const field of fields().filter((each) => each.form !== leaving)) {
    const [value, drawn] = [valueOf(field), drawnValueOf(field)];
    // A refused form is drawn with what was typed in it.
    if (field.form.querySelector("[role=alert]:not([hidden])")) carried.set(keyOf(field), { name: field.name, value });
    else if (value !== drawn) carried.set(keyOf(field), { name: field.name, value, drawn });
  }
  const chosen = leaving.closest("[data-sets]")?.dataset.sets.split(" ") ?? [];
  const typed = [...carried].filter(([, { name }]) => !chosen.includes(name));
  if (typed.length) sessionStorage.setItem(STORED, JSON.stringify({ place: PLACE, typed }));
}

function restore() {
  for (const { name } of carried.values()) document.dispatchEvent(new CustomEvent("restoring", { detail: name }));
  for (const field of fields()) {
    const typed = carried.get(keyOf(field));
    carried.delete(keyOf(field));
    // Someone else's change to that very field stays in sight.
    if (!typed || (typed.drawn ?? drawnValueOf(field)) !== drawnValueOf(field)) continue;
    field[isTick(field) ? "checked" : "value"] = typed.value;
    field.closest("details")?.setAttribute("open", "");
  }
}

function leaveBy(element, address) {
  leaving = new URL(address, location).pathname === location.pathname ? element : undefined;
}

addEventListener("click", ({ target }) => target.closest("a[href]") && leaveBy(target, target.closest("a").getAttribute("href")));
addEventListener("submit", ({ target, defaultPrevented }) => defaultPrevented || leaveBy(target, target.getAttribute("action") ?? ""));
addEventListener("pagehide", save);
restore();
