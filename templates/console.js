import { byId, element, onSubmit, reporting, request } from "./site.js";

const MOST_ROWS_SHOWN = 1000;

async function run() {
  const headers = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };
  byId("result").replaceChildren();
  const response = await request("/sparql", {}, { method: "POST", headers, body: byId("query").value });
  if (!response.headers.get("Content-Type").includes("json")) {
    return byId("result").append(element("pre", {}, await response.text()));
  }
  const { head, results, boolean } = await response.json();
  if (!results) return boolean ? "Yes." : "No.";
  const row = (cell, values) => element("tr", {}, ...values.map((value) => element(cell, {}, value)));
  const rows = results.bindings.slice(0, MOST_ROWS_SHOWN).map((found) => row("td", head.vars.map((name) => found[name]?.value ?? "")));
  byId("result").append(element("table", {}, row("th", head.vars), ...rows));
  return `Rows: ${results.bindings.length}${rows.length < results.bindings.length ? `; the first ${rows.length} are shown` : ""}.`;
}

onSubmit(byId("ask"), () => reporting("Running…", run));
for (const example of document.querySelectorAll("[data-query]")) {
  example.addEventListener("click", () => {
    byId("query").value = example.dataset.query;
    byId("ask").requestSubmit();
  });
}
