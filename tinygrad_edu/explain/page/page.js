// Places what Python worked out. Text always goes in as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { scenes, arrays, files, colours } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#graph svg");
const boxes = [...svg.querySelectorAll(".node")];
const PHASE_NAMES = { forward: "Forward", backward: "Backward", update: "Update" };

let position = 0;
let timer = null;
const answered = new Set(); // the cards whose working practice mode has shown

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// ---- Numbers

function heatMap(array, kind) {
  const [height, width] = [array.heat.length, array.heat[0]?.length ?? 0];
  const canvas = Object.assign(element("canvas"), { width, height });
  const zoom = Math.min(16, 56 / height, 96 / width);
  canvas.style.width = `${Math.max(width * zoom, 12)}px`;
  canvas.style.height = `${Math.max(height * zoom, 12)}px`;
  const pen = canvas.getContext("2d");
  array.heat.forEach((row, y) => {
    row.forEach((level, x) => {
      pen.fillStyle = level === 100 ? "#d020a0" : level < 0 ? "#40484f" : colours[kind];
      pen.globalAlpha = Math.abs(level) / 100;
      pen.fillRect(x, y, 1, 1);
    });
  });
  canvas.title = "Colour is positive, grey is negative, and pink is NaN or infinite.";
  return element("figure", kind, canvas, element("figcaption", "", array.shape, element("br"), array.note));
}

/** A power or a transpose belongs at a matrix's top corner, and the text after it does not. */
const apartFromPower = (term) => (typeof term === "string" ? term.split(/^([ᵀ²³⁻¹]+)/).filter(Boolean) : [term]);

function mathView([tag, ...children]) {
  const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  if (tag === "math") made.setAttribute("displaystyle", "true");
  made.append(...children.map((child) => (typeof child === "string" ? child : mathView(child))));
  return made;
}

function termsView(terms) {
  const views = [];
  for (const view of terms.flatMap(apartFromPower).map(termView)) {
    views.push(view.className === "power" && views.length ? element("span", "raised", views.pop(), view) : view);
  }
  return element("div", "terms", ...views);
}

function termView(term) {
  if (typeof term === "string") return element("span", /^[ᵀ²³⁻¹]+$/.test(term) ? "power" : "", term);
  if ("math" in term) return mathView(term.math);
  if ("number" in term) return element("span", term.kind, term.number);
  const array = arrays[term.array];
  if (array.heat) return heatMap(array, term.kind);
  const rows = array.planes.flatMap(([caption, cells]) => [
    ...(caption ? [element("tr", "", Object.assign(element("th", "", caption), { colSpan: cells[0].length }))] : []),
    ...cells.map((row) => element("tr", "", ...row.map((x) => element("td", "", x)))),
  ]);
  return Object.assign(element("table", term.kind, ...rows), { title: array.shape });
}

function rowsView(rows) {
  return element("div", "rows", ...rows.map((row) => {
    const terms = row.more ? element("div", "", ...[row.terms, ...row.more].map(termsView)) : termsView(row.terms);
    terms.dataset.row = row.label;
    // A Jacobian and a long sum are tall, so they wait for a click.
    if (/Jacobian|one element/.test(row.label)) return element("details", "", element("summary", "label", row.label), terms);
    return element("div", "row", element("div", "label", row.label), terms);
  }));
}

// ---- Practice

const isPractice = () => byId("practice").checked;
const isSecret = (card) => isPractice() && card.asked && !answered.has(card);

/** Reads 0.25, 0,25, -1/4 or 2.5e-1. Anything else is NaN. */
function parseAnswer(text) {
  const parts = text.replaceAll("−", "-").replaceAll(",", ".").replace(/[\s()]/g, "").split("/");
  const isNumber = (part) => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(part);
  if (parts.length > 2 || !parts.every(isNumber)) return NaN;
  return Number(parts[0]) / Number(parts[1] ?? 1);
}

function questionView(card, reveal) {
  const cells = (card.question ?? []).flat();
  const verdict = element("div", "verdict");
  verdict.setAttribute("role", "status");
  const inputs = cells.map((_, i) => {
    const input = Object.assign(element("input"), { autocomplete: "off", spellcheck: false });
    input.setAttribute("aria-label", cells.length > 1 ? `${card.asked}, element ${i + 1}` : card.asked);
    input.addEventListener("keyup", (event) => event.key === "Enter" && input.value && check());
    return input;
  });

  function check() {
    const answers = inputs.map((input) => parseAnswer(input.value));
    const unread = answers.findIndex(Number.isNaN);
    if (unread >= 0) {
      verdict.className = "verdict";
      verdict.textContent = "Type a number such as 0.25, or a fraction such as -1/4.";
      return inputs[unread].focus();
    }
    const right = cells.map((cell, i) => Math.abs(answers[i] - cell.value) <= cell.slack);
    inputs.forEach((input, i) => { input.setAttribute("aria-invalid", !right[i]); });
    const isRight = right.every(Boolean);
    verdict.className = isRight ? "verdict right" : "verdict";
    verdict.textContent = isRight ? "✓ Right." : "✗ Not quite. Here is the working.";
    reveal();
    if (isRight) (inputs[0].closest(".card").nextElementSibling?.querySelector("input") ?? byId("next")).focus();
  }

  const show = Object.assign(element("button", "show", "Show"), { onclick: reveal });
  if (!card.question) return element("div", "question", "This one is too long to type. What is its shape?", show);
  const grid = element("div", "answers", ...inputs);
  grid.style.gridTemplateColumns = `repeat(${card.question[0].length}, minmax(0, 1fr))`;
  const button = Object.assign(element("button", "check", "Check"), { onclick: check });
  return element("div", "question", `${card.asked} =`, grid, button, show, verdict);
}

function cardView(card) {
  const view = element("div", "card", ...(card.heading ? [element("h2", "", card.heading)] : []));
  if (card.name) view.dataset.name = card.name;
  if (!isSecret(card)) {
    view.append(rowsView(card.rows));
    return view;
  }
  view.append(questionView(card, () => {
    if (!answered.has(card)) view.append(rowsView(card.rows));
    answered.add(card);
    paintGraph();
  }));
  return view;
}

function paintWorking(scene) {
  const given = scene.given ? [element("div", "given", rowsView(scene.given))] : [];
  byId("working").replaceChildren(...given, ...scene.cards.map(cardView));
}

/** Give the working the height of the tallest step, so that the graph keeps its size throughout. */
function makeRoomForWorking() {
  const steps = scenes.filter((scene) => scene.phase === "backward").slice(0, 40);
  const heights = steps.map((scene) => {
    paintWorking(scene);
    return byId("working").getBoundingClientRect().bottom - byId("step").getBoundingClientRect().top;
  });
  document.body.style.setProperty("--working", `${Math.max(0, ...heights) + 16}px`);
}

// ---- The graph

const cellsOf = (box, kind) => [...box.querySelectorAll(`text[fill="${colours[kind]}"]`)];

// Graphviz places each text by its left end, so one that changes must be held by its middle.
for (const cell of boxes.flatMap((box) => cellsOf(box, "gradient"))) {
  const { x, width } = cell.getBBox();
  cell.setAttribute("x", x + width / 2);
  cell.setAttribute("text-anchor", "middle");
}

// A gradient runs against its arrow, so each arrow gets a second head, at its tail.
for (const arrow of svg.querySelectorAll(".edge:not(.from-gate)")) {
  const line = arrow.querySelector("path");
  const [tip, neck] = [0, 10].map((length) => line.getPointAtLength(length));
  const angle = (Math.atan2(neck.y - tip.y, neck.x - tip.x) * 180) / Math.PI;
  const head = document.createElementNS(svg.namespaceURI, "polygon");
  head.setAttribute("class", "backward");
  head.setAttribute("points", "2,0 13,-4.5 13,4.5");
  head.setAttribute("transform", `translate(${tip.x} ${tip.y}) rotate(${angle})`);
  arrow.append(head);
}

function paintGraph() {
  const scene = scenes[position];
  const ahead = new Set(scenes.slice(position + 1).map((later) => later.reveals));
  const gradients = {};
  for (const past of scenes.slice(0, position + 1)) {
    const cards = past.cards.filter((card) => past !== scene || !isSecret(card));
    Object.assign(gradients, past.arrives, ...cards.map((card) => card.arrives));
  }
  for (const box of boxes) {
    box.classList.toggle("lit", box.id === scene.box);
    box.classList.toggle("touched", scene.operands?.includes(box.id) ?? false);
    box.classList.toggle("ahead", ahead.has(box.id) && box.id !== scene.box);
    cellsOf(box, "value").forEach((cell) => { cell.style.visibility = ahead.has(box.id) ? "hidden" : ""; });
    cellsOf(box, "gradient").forEach((cell, i) => { cell.textContent = gradients[box.id]?.[i] ?? ""; });
  }
  for (const arrow of svg.querySelectorAll(".edge")) {
    arrow.classList.toggle("lit", scene.arrows?.some((name) => arrow.classList.contains(name)) ?? false);
  }
}

/** A box's backward step comes first, then its forward one. A leaf has the last that reaches it. */
function goToBox(id) {
  const own = scenes.flatMap((scene, i) => (scene.box === id && scene.phase !== "update" ? [i] : []));
  const [forward, backward] = [own.findLast((i) => scenes[i].phase === "forward"), own.find((i) => scenes[i].phase === "backward")];
  const reached = scenes.findLastIndex((scene) => scene.operands?.includes(id));
  const target = position === backward ? forward : backward ?? forward ?? reached;
  if (target >= 0) go(target);
}

// ---- Pan and zoom

const whole = (({ x, y, width, height }) => ({ x, y, width, height }))(svg.viewBox.baseVal);
const view = svg.viewBox.baseVal;
const SMALLEST_READABLE = 0.55;
const pixelsPerPoint = () => svg.getScreenCTM().a;
const pointAt = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());

function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const limited = Math.min(Math.max(factor, view.width / whole.width / 2), 4 / pixelsPerPoint());
  view.x = about.x - (about.x - view.x) / limited;
  view.y = about.y - (about.y - view.y) / limited;
  view.width /= limited;
  view.height /= limited;
}

function pan(right, down) {
  const scale = pixelsPerPoint();
  view.x += right / scale;
  view.y += down / scale;
}

const fit = () => Object.assign(view, whole);

/** Pan just far enough that the lit box is in sight, with its operands if there is room. */
function keepInSight(scene) {
  const frame = svg.getBoundingClientRect();
  for (const id of [...(scene.operands ?? []), scene.box].filter(Boolean)) {
    const box = byId(id).getBoundingClientRect();
    const overhang = (low, high) => Math.min(box[low] - frame[low] - 12, Math.max(0, box[high] - frame[high] + 12));
    pan(overhang("left", "right"), overhang("top", "bottom"));
  }
}

const fingers = new Map();
let dragged = 0;
svg.onpointerdown = (event) => { fingers.set(event.pointerId, event); dragged = 0; };
window.onpointerup = window.onpointercancel = (event) => fingers.delete(event.pointerId);
window.onpointermove = (event) => {
  const last = fingers.get(event.pointerId);
  if (!last) return;
  const other = [...fingers.values()].find((finger) => finger !== last);
  const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  if (other) zoom(distance(event, other) / distance(last, other), pointAt(other.clientX, other.clientY));
  else pan(last.clientX - event.clientX, last.clientY - event.clientY);
  dragged += distance(event, last);
  fingers.set(event.pointerId, event);
};
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), pointAt(event.clientX, event.clientY));
}, { passive: false });
for (const box of boxes) box.onclick = () => dragged < 5 && goToBox(box.id);

// ---- The source

function paintSource(mark) {
  byId("source").replaceChildren(...files.flatMap((file, number) => [
    element("h2", "", file.name),
    ...file.lines.map(([line, text], i) => {
      const isLit = mark?.file === number && mark.first <= line && line <= mark.last;
      const [before, marked] = isLit && mark.span ? mark.span : [text, ""];
      const rest = text.slice(before.length + marked.length);
      const code = element("code", "", before.slice(file.indent), ...(marked ? [element("mark", "", marked)] : []), rest);
      const view = element("div", "line", element("span", "number", line), code);
      view.classList.toggle("lit", isLit);
      view.classList.toggle("after-gap", i > 0 && file.lines[i - 1][0] < line - 1);
      return view;
    }),
  ]));
  const [panel, lit] = [byId("source"), byId("source").querySelector(".lit")];
  if (lit) panel.scrollTop += lit.getBoundingClientRect().top - panel.getBoundingClientRect().top - panel.clientHeight / 2;
}

// ---- Moving

function go(wanted) {
  position = Math.max(0, Math.min(wanted, scenes.length - 1));
  const scene = scenes[position];
  const same = scenes.filter((other) => other.phase === scene.phase);
  const count = `${PHASE_NAMES[scene.phase]}: step ${same.indexOf(scene) + 1} of ${same.length}`;
  document.body.dataset.phase = scene.phase;
  byId("counter").textContent = scene.phase === "start"
    ? "Press Next, or the → key, to run the forward pass"
    : count + (scene.inside ? `, inside ${scene.inside}` : "") + (scene.when ? `, ${scene.when}` : "");
  byId("title").textContent = scene.title;
  paintWorking(scene);
  byId("step").scrollTop = 0;
  byId("slider").value = position;
  byId("slider").setAttribute("aria-valuetext", `${byId("counter").textContent}. ${scene.title}`);
  byId("back").setAttribute("aria-disabled", position === 0);
  byId("next").setAttribute("aria-disabled", position === scenes.length - 1);
  for (const button of byId("phases").children) button.setAttribute("aria-current", button.id === scene.phase);
  paintGraph();
  paintSource(scene.source);
  keepInSight(scene);
  if (position === scenes.length - 1 || scene.cards.some(isSecret)) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  timer = setInterval(() => go(position + 1), 1400);
  byId("play").textContent = "Pause";
  go(position === scenes.length - 1 ? 0 : position + 1);
}

function move(wanted) {
  pause();
  go(wanted);
}

const firstOf = (phase) => scenes.findIndex((scene) => scene.phase === phase);
for (const [phase, name] of Object.entries(PHASE_NAMES).filter(([phase]) => firstOf(phase) >= 0)) {
  byId("phases").append(Object.assign(element("button", "", name), { id: phase, onclick: () => move(firstOf(phase)) }));
}
byId("next").onclick = () => move(position + 1);
byId("back").onclick = () => move(position - 1);
byId("play").onclick = () => (timer ? pause() : play());
byId("slider").max = scenes.length - 1;
byId("slider").oninput = (event) => move(Number(event.target.value));
byId("zoom-in").onclick = () => zoom(1.3);
byId("zoom-out").onclick = () => zoom(1 / 1.3);
byId("zoom-fit").onclick = fit;
byId("practice").onchange = () => {
  answered.clear();
  move(isPractice() && scenes[position].phase !== "backward" ? firstOf("backward") : position);
};

document.onkeydown = (event) => {
  if (event.target.matches(".answers input") || event.ctrlKey || event.metaKey || event.altKey) return;
  const arrows = event.shiftKey
    ? { ArrowLeft: () => pan(-60, 0), ArrowRight: () => pan(60, 0), ArrowUp: () => pan(0, -60), ArrowDown: () => pan(0, 60) }
    : { ArrowLeft: () => move(position - 1), ArrowRight: () => move(position + 1) };
  const action = {
    ...arrows,
    Home: () => move(0),
    End: () => move(scenes.length),
    "+": byId("zoom-in").onclick,
    "=": byId("zoom-in").onclick,
    "-": byId("zoom-out").onclick,
    0: fit,
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
};

go(0);
makeRoomForWorking();
// A graph that would be too small to read starts zoomed in, and the view follows the steps.
if (pixelsPerPoint() < SMALLEST_READABLE * 0.8) zoom(SMALLEST_READABLE / pixelsPerPoint(), { x: whole.x, y: whole.y + whole.height / 2 });
go(0);
