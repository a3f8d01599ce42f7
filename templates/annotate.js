import { byId, element, onSubmit, post, project, reporting, request } from "./site.js";

const { writable, explains } = byId("annotating").dataset;
const lookUp = async (uri) => (await request("/concepts", { project, uri })).json();
// The document on show, and its concepts by IRI. A stored one or a file keeps its id until the text is edited.
let shown = null;
let opened = null;

async function suggest() {
  const typed = byId("text").value;
  const source = opened?.typed === typed ? opened.source : { id: "pasted", text: typed };
  const { results } = await post("/annotate", { project, documents: [source], explain: explains === "yes" });
  const details = await Promise.all(results[0].concepts.map((concept) => lookUp(concept.uri)));
  const concepts = new Map(results[0].concepts.map((found, n) => [details[n].uri, { ...found, ...details[n] }]));
  const { documents } = await post("/annotations/find", { project, document: source });
  const { accepted = [], rejected = [] } = documents[0] ?? {};
  for (const uri of accepted.filter((uri) => !concepts.has(uri))) {
    await lookUp(uri).then((concept) => concepts.set(uri, concept), () => {});
  }
  shown = { source, concepts, accepted, rejected };
  draw();
  return `${results[0].concepts.length} suggestions.`;
}

function open(source) {
  byId("text").value = source.text;
  opened = { source, typed: byId("text").value };
  return suggest();
}

async function openFile(file) {
  const body = new FormData();
  body.append("file", file);
  const { documents } = await (await request("/extract", {}, { method: "POST", body })).json();
  if (!documents.length) throw new Error("This file holds no documents.");
  const said = await open(documents[0]);
  return documents.length > 1 ? `This is the first of the file's ${documents.length} documents.` : said;
}

async function decide(concept, verb) {
  const current = shown;
  const { documents } = await post("/annotations/decisions", { project, document: current.source, [verb]: [concept.uri] });
  Object.assign(current, { accepted: documents[0].accepted, rejected: documents[0].rejected });
  current.concepts.set(concept.uri, current.concepts.get(concept.uri) ?? concept);
  const focused = document.activeElement.id;
  draw();
  byId(focused)?.focus();
  return `Stored: ${concept.label} is ${{ accept: "accepted", reject: "rejected", withdraw: "undecided" }[verb]}.`;
}

function draw() {
  const root = { children: new Map() };
  for (const concept of shown.concepts.values()) {
    let node = root;
    for (const label of [...concept.ancestors, concept.label]) {
      if (!node.children.has(label)) node.children.set(label, { children: new Map(), concepts: [] });
      node = node.children.get(label);
    }
    node.concepts.push(concept);
  }
  byId("tree").replaceChildren(branch(root));
  byId("nothing").hidden = true;
  byId("adding").hidden = writable !== "yes";
  markEvidence(shown.concepts.values().next().value);
}

function branch(node) {
  const items = [...node.children].map(([label, child]) => {
    const own = child.concepts.length ? child.concepts.map(card) : [element("span", { className: "step" }, label)];
    return element("li", {}, ...own, ...(child.children.size ? [branch(child)] : []));
  });
  return element("ul", {}, ...items);
}

function card(concept) {
  const href = `/ui/concepts?${new URLSearchParams({ project, uri: concept.uri })}`;
  const { score, evidence } = concept;
  const why = evidence ? ` · ${evidence.match === "words" ? "names" : "close to"} “${evidence.label}”` : "";
  const figures = score === undefined ? ["added by a person"] : [element("meter", { value: score, ariaLabel: "Score" }), ` ${score.toFixed(2)}${why}`];
  const made = element("div", { className: "suggestion" }, element("a", { href }, concept.label), element("small", {}, ...figures));
  if (writable === "yes") {
    const buttons = [verdict(concept, "accept", "Accept", shown.accepted), verdict(concept, "reject", "Reject", shown.rejected)];
    made.append(element("span", { className: "verdicts" }, ...buttons));
  }
  for (const event of ["mouseenter", "focusin"]) made.addEventListener(event, () => markEvidence(concept));
  return made;
}

function verdict(concept, verb, name, decided) {
  const pressed = decided.includes(concept.uri);
  const onclick = () => reporting("Storing…", () => decide(concept, pressed ? "withdraw" : verb));
  const properties = { id: `${verb} ${concept.uri}`, className: verb, ariaPressed: String(pressed), onclick };
  return element("button", { ...properties, ariaLabel: `${name} ${concept.label}` }, name);
}

function markEvidence(current) {
  // The server counts characters, where JavaScript's strings count UTF-16 units.
  const characters = Array.from(shown.source.text);
  const spans = [...shown.concepts.values()].map((concept) => concept.evidence).filter(Boolean);
  const cuts = [...new Set([0, characters.length, ...spans.flatMap((span) => [span.start, span.end])])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, n) => {
    const text = characters.slice(cuts[n], end).join("");
    const covers = (span) => span && span.start <= cuts[n] && end <= span.end;
    return spans.some(covers) ? element("mark", { className: covers(current?.evidence) ? "current" : "" }, text) : text;
  });
  const panel = byId("reading");
  panel.replaceChildren(...pieces);
  panel.hidden = false;
  const mark = panel.querySelector(".current");
  if (mark) panel.scrollTop = mark.offsetTop - panel.offsetTop - 40;
}

async function offerConcepts() {
  const q = byId("add").value;
  const { concepts } = await (await request("/concepts", { project, q, limit: 6 })).json();
  if (q !== byId("add").value) return;
  const offer = (concept) => {
    const onclick = () => {
      Object.assign(byId("add"), { value: "" }).focus();
      byId("found").replaceChildren();
      reporting("Storing…", () => decide(concept, "accept"));
    };
    return element("li", {}, element("button", { onclick }, concept.label, " ", element("small", {}, concept.ancestors.join(" › "))));
  };
  byId("found").replaceChildren(...concepts.map(offer));
}

onSubmit(byId("ask"), () => reporting("Reading…", suggest));
byId("add").addEventListener("input", offerConcepts);
byId("file").addEventListener("change", ({ target }) => target.files[0] && reporting("Reading…", () => openFile(target.files[0])));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  reporting("Reading…", () => openFile(file));
});

const stored = new URLSearchParams(location.search).get("document");
if (stored) {
  reporting("Reading…", async () => {
    const [row] = (await (await request("/annotations", { project, document: stored })).json()).documents;
    if (!row?.text) throw new Error("The store has no text for this document.");
    return open({ id: row.id, text: row.text });
  });
}
