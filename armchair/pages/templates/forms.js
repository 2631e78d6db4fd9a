// Keeps what was typed until it is saved, sends a form once, and gives checking its keys.

const FIELDS = "input:not([type=hidden]), textarea";
const nameOf = (form) => `${location.pathname} ${form.dataset.draft}`;
const draftOf = (form) => JSON.parse(sessionStorage.getItem(nameOf(form)) ?? "{}");

export function restoreDrafts(within) {
  for (const form of within.querySelectorAll("form[data-draft]")) {
    const draft = draftOf(form);
    for (const field of form.querySelectorAll(FIELDS)) {
      if (!draft[field.name]) continue;
      field.value = draft[field.name];
      field.closest("details")?.setAttribute("open", "");
    }
  }
}

document.addEventListener("input", ({ target: { form, name, value } }) => {
  if (!form?.dataset.draft) return;
  sessionStorage.setItem(nameOf(form), JSON.stringify({ ...draftOf(form), [name]: value }));
});

document.addEventListener("submit", (event) => {
  const offline = document.getElementById("offline");
  if (offline?.hidden ?? true) return sessionStorage.setItem("sent", nameOf(event.target));
  event.preventDefault();
  offline.focus();
});

// Only a form that was saved is answered with a redirect.
if (performance.getEntriesByType("navigation")[0]?.redirectCount) {
  sessionStorage.removeItem(sessionStorage.getItem("sent"));
}
sessionStorage.removeItem("sent");
restoreDrafts(document);

// The second half of a double click may land on the next page, whose form is a new one.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const field = event.target.closest("input, textarea, select");
  if (event.repeat && event.key === "Enter" && !field?.matches("textarea")) event.preventDefault();
  if (event.repeat || event.altKey || (field && (field.value || field.name !== "value"))) return;
  const key = (event.ctrlKey || event.metaKey ? "Control+" : "") + event.key.toLowerCase();
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
