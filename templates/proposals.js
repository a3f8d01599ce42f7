import { byId, element, onSubmit, project, reporting, request } from "./site.js";

const form = byId("review");
const key = `proposals of ${project}`;

async function download() {
  const response = await request("/ui/proposals", { project }, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  element("a", { href: URL.createObjectURL(await response.blob()), download: `${project}-reviewed.ttl` }).click();
}

if (form) {
  const chosen = JSON.parse(localStorage.getItem(key) ?? "{}");
  for (const [name, value] of Object.entries(chosen)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  form.addEventListener("input", ({ target }) => {
    chosen[target.name] = target.value;
    localStorage.setItem(key, JSON.stringify(chosen));
  });
  onSubmit(form, () => reporting("Applying…", download));
}
