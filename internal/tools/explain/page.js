"use strict";
// The page is complete as written. This only chooses what is shown, from the address: #kernels, #step-N, #memory or #passes.
const all = (selector) => [...document.querySelectorAll(selector)];
const boxes = all("#graph .box");
const edges = all("#graph .edge");
const steps = all(".step");
const lines = all("#lines > div");
let selected = -1;

function linesOf(step) {
  return steps[step].dataset.lines.split(" ").filter(Boolean).flatMap((range) => {
    const [first, last] = range.split("-").map(Number);
    return lines.slice(first - 1, last);
  });
}

function mark(step, on) {
  boxes[step].classList.toggle("lit", on);
  steps[step].hidden = !on;
  const flow = document.getElementById("flow-" + steps[step].dataset.kernel);
  if (flow) flow.hidden = !on;
  for (const line of linesOf(step)) line.classList.toggle("lit", on);
  for (const edge of edges) {
    if (+edge.dataset.from !== step && +edge.dataset.to !== step) continue;
    edge.classList.toggle("lit", on);
    boxes[0].before(edge); // above the other edges
  }
}

// reveal scrolls the pane of an element, unless the element is in sight.
function reveal(element) {
  if (!element) return;
  const pane = element.closest("section");
  const top = element.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 0 || top > pane.clientHeight - 90) pane.scrollTop += top - pane.clientHeight / 3;
}

// select shows a step, and one of its lines: by default the first of the last run, as fills and constants come far earlier.
function select(step, line) {
  if (selected >= 0) mark(selected, false);
  selected = step;
  mark(step, true);
  reveal(boxes[step]);
  reveal(line ?? lines[parseInt(steps[step].dataset.lines.split(" ").at(-1)) - 1]);
}

function choose(step, line) {
  select(step, line);
  location.replace("#step-" + step);
}

function route() {
  const view = ["#memory", "#passes"].includes(location.hash) ? location.hash : "#kernels";
  for (const link of all("nav a")) {
    link.classList.toggle("lit", link.hash === view);
    document.querySelector(link.hash + "-view").hidden = link.hash !== view;
  }
  if (view !== "#kernels") return;
  const asked = Number(/^#step-(\d+)$/.exec(location.hash)?.[1] ?? Math.max(selected, 0));
  const step = Math.min(asked, steps.length - 1);
  if (step !== selected) select(step);
}

boxes.forEach((box, step) => box.addEventListener("click", () => choose(step)));

// A line may be in several kernels, and each click goes to the next.
const stepsOfLine = new Map();
steps.forEach((_, step) => {
  for (const line of linesOf(step)) {
    if (!stepsOfLine.has(line)) stepsOfLine.set(line, []);
    stepsOfLine.get(line).push(step);
    line.classList.add("used");
  }
});
document.getElementById("lines").addEventListener("click", ({ target }) => {
  const owners = stepsOfLine.get(target);
  if (owners && getSelection().isCollapsed) choose(owners.find((step) => step > selected) ?? owners[0], target);
});

document.getElementById("detail").addEventListener("click", ({ target }) => {
  reveal(lines[target.closest("[data-line]")?.dataset.line - 1]);
});

document.getElementById("graph").addEventListener("keydown", (event) => {
  const step = selected + { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!steps[step]) return;
  event.preventDefault();
  choose(step);
});

addEventListener("hashchange", route);
route();
