// The lines of an order: adding and removing them, and suggesting products as a name is typed.
const lines = document.getElementById("lines");
const add = document.getElementById("add-line");
let next = lines.children.length;
let pause;

function addLine(number) {
  const line = document.getElementById("spare-line").content.firstElementChild.cloneNode(true);
  for (const input of line.querySelectorAll("input")) input.name = input.name.replace("new", number);
  next = Math.max(next, number + 1);
  return lines.appendChild(line);
}

add.addEventListener("click", () => addLine(next).querySelector("input").focus());

document.addEventListener("restoring", ({ detail: name }) => {
  if (name.startsWith("items.") && !lines.closest("form").elements[name]) addLine(Number(name.split(".")[1]));
});

lines.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-remove]")) return;
  target.closest(".line").remove();
  add.focus();
});

lines.addEventListener("input", ({ target }) => {
  clearTimeout(pause);
  if (target.list && target.value.trim() && lines.dataset.suggestions) pause = setTimeout(suggest, 200, target);
});

async function suggest(input) {
  const query = input.value;
  const address = `${lines.dataset.suggestions}?${new URLSearchParams({ query })}`;
  const response = await fetch(address, { headers: { Accept: "application/json" } });
  if (!response.ok) return;
  const names = await response.json();
  // A browser hides the options that lack the typed text, so their labels repeat it: "cascos" still offers "Casco".
  const option = (name) => new Option(name.toLowerCase().includes(query.toLowerCase()) ? "" : query, name);
  if (input.value === query) input.list.replaceChildren(...names.map(option));
}
