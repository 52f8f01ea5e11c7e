// The signal view: zooming, moving and selecting. The server sends only as much as there are pixels to show.
import { LEFT, clock, draw } from "./plot.js";

const SHORTEST_S = 0.5;
const canvas = document.querySelector("canvas");
const selecting = document.getElementById("selecting");
const exclusion = document.querySelector("form.exclusion");
const { whole, activities, source } = JSON.parse(canvas.dataset.plot);
const view = { lanes: [], activities, from: whole[0], to: whole[1], selection: null };
let loading = false;

function redraw() {
  if (view.lanes.length) draw(canvas, view);
  const decimals = view.to - view.from < 10 ? 1 : 0;
  document.getElementById("showing").value = `${clock(view.from, decimals)} to ${clock(view.to, decimals)}`;
}

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

async function ask(address) {
  const response = await fetch(address);
  if (response.ok) return response;
  const textContent = (await parsed(response)).querySelector("main p").textContent;
  Object.assign(document.getElementById("failure"), { textContent, hidden: false });
  throw new Error(textContent);
}

async function loadVerdicts(card) {
  for (const verdict of (await parsed(await ask(card.dataset.source))).querySelectorAll("[data-activity]")) {
    card.querySelector(`[data-activity="${verdict.dataset.activity}"]`)?.replaceWith(verdict);
  }
}

async function load() {
  if (loading) return;
  const { from, to } = view;
  loading = canvas.ariaBusy = true;
  try {
    const response = await ask(`${source}?${new URLSearchParams({ from, to, width: canvas.clientWidth - LEFT })}`);
    view.lanes = await response.json();
  } finally {
    loading = canvas.ariaBusy = false;
  }
  redraw();
  if (from !== view.from || to !== view.to) load();
}

function show(from, to) {
  const length = Math.min(Math.max(to - from, SHORTEST_S), whole[1] - whole[0]);
  view.from = Math.min(Math.max((from + to - length) / 2, whole[0]), whole[1] - length);
  view.to = view.from + length;
  redraw();
  load();
}

function zoom(factor, around = (view.from + view.to) / 2) {
  factor = Math.max(factor, SHORTEST_S / (view.to - view.from));
  show(around + (view.from - around) * factor, around + (view.to - around) * factor);
}

const move = (seconds) => show(view.from + seconds, view.to + seconds);
const timeAt = ({ clientX }) =>
  view.from + ((clientX - canvas.getBoundingClientRect().left - LEFT) / (canvas.clientWidth - LEFT)) * (view.to - view.from);

function select(...edges) {
  view.selection = edges.map((edge) => Math.min(Math.max(edge, view.from), view.to)).sort((a, b) => a - b);
  [exclusion.elements.from.value, exclusion.elements.to.value] = view.selection.map((edge) => edge.toFixed(2));
  redraw();
}

const actions = {
  in: () => zoom(1 / 2),
  out: () => zoom(2),
  beats: () => zoom(10 / (view.to - view.from)),
  earlier: () => move((view.from - view.to) / 2),
  later: () => move((view.to - view.from) / 2),
  whole: () => show(...whole),
  select: () => (selecting.ariaPressed = canvas.classList.toggle("selecting")),
  shown: () => select(view.from, view.to),
};
const keys = { "+": "in", "=": "in", "-": "out", ArrowLeft: "earlier", ArrowRight: "later", 0: "whole", Enter: "shown" };

for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", actions[button.dataset.action]);
}
for (const button of document.querySelectorAll("[data-span]")) {
  button.addEventListener("click", () => {
    const [from, to] = JSON.parse(button.dataset.span);
    show(from - (to - from) / 20, to + (to - from) / 20);
    canvas.focus();
  });
}
canvas.addEventListener("keydown", (event) => {
  if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
// Only a pinch or Ctrl zooms, so that the page can still be scrolled past the plot.
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(1.01 ** Math.max(-40, Math.min(40, event.deltaY)), timeAt(event));
});
canvas.addEventListener("dblclick", (event) => zoom(1 / 4, timeAt(event)));
canvas.addEventListener("pointerdown", (down) => {
  const [grabbed, selects] = [timeAt(down), down.shiftKey || canvas.matches(".selecting")];
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (event) => (selects ? select(grabbed, timeAt(event)) : move(grabbed - timeAt(event)));
  canvas.onlostpointercapture = () => (canvas.onpointermove = null);
});
exclusion.addEventListener("input", () => {
  view.selection = [exclusion.elements.from.value, exclusion.elements.to.value].map(Number);
  redraw();
});
addEventListener("resize", () => move(0));

// The address's fragment carries the view through a form's redirect.
for (const form of document.querySelectorAll("main form")) {
  form.addEventListener("submit", () => (form.action = `${form.action.split("#")[0]}#${view.from},${view.to}`));
}
const kept = location.hash.slice(1).split(",").map(Number);
show(...(kept.length === 2 && kept.every(Number.isFinite) ? kept : whole));
document.querySelectorAll("#verdicts").forEach(loadVerdicts);
