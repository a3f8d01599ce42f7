// What the pages' scripts share. Text reaches the page only as text nodes.

export const project = document.querySelector("meta[name=project]").content;
export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export async function request(path, parameters = {}, options = {}) {
  const response = await fetch(`${location.origin}${path}?${new URLSearchParams(parameters)}`, options);
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

export async function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, {}, options)).json();
}

// Shows that the job is running, and then what it returns or why it failed.
export async function reporting(waiting, job) {
  const status = byId("status");
  Object.assign(status, { textContent: waiting, className: "soft" });
  try {
    status.textContent = (await job()) ?? "";
  } catch (error) {
    Object.assign(status, { textContent: error.message, className: "violation" });
  }
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}
