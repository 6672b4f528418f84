// What all pages share: their data, the picture, and the frame in which it scrolls.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { points, names, unit } = data;
const [frame, svg] = [byId("frame"), document.querySelector("svg")];
const [BLUE, GOLD, INK] = ["#24508f", "#f5b301", "#1d1d22"];
const lineWidth = Math.max(unit / 20, 1.3);
const RING = { fill: "none", stroke: "#dc1c2e", "stroke-width": Math.max(unit / 14, 2) }; // of a fault

function shape(name, attributes, text = "") {
  const element = document.createElementNS(svg.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

const piece = shape("circle", {
  id: "piece", fill: GOLD, "fill-opacity": 0.35, stroke: INK,
  ...(unit < 20 // among small squares, a ring round just one would be lost
    ? { r: 24, "stroke-width": 5 }
    : { r: 0.4 * unit, "stroke-width": Math.max(unit / 24, 2) }),
});
svg.append(piece);

function putPiece([x, y]) {
  piece.setAttribute("cx", x);
  piece.setAttribute("cy", y);
  bringIntoView(piece);
}

// With room on every side for the next move, as far as the frame has that.
function bringIntoView(mark, frame = byId("frame")) {
  const [ring, view] = [mark.getBoundingClientRect(), frame.getBoundingClientRect()];
  const room = Math.min(3 * ring.width, view.width / 4, view.height / 4);
  if (ring.left - room < view.left || ring.right + room > view.right) {
    frame.scrollLeft += ring.left - view.left - (view.width - ring.width) / 2;
  }
  if (ring.top - room < view.top || ring.bottom + room > view.bottom) {
    frame.scrollTop += ring.top - view.top - (view.height - ring.height) / 2;
  }
}

function enlarge(wanted) {
  frame.classList.remove("enlarged");
  const isLegible = svg.getScreenCTM().a * svg.viewBox.baseVal.width >= frame.dataset.legibleWidth;
  frame.classList.toggle("enlarged", wanted && !isLegible);
  byId("zoom").hidden = isLegible;
  byId("zoom").textContent = wanted ? "Whole board" : "Enlarge";
  bringIntoView(svg.querySelector(".fault circle") ?? piece);
}

function start(actions) {
  const isEnlarged = () => frame.classList.contains("enlarged");
  const zoom = () => enlarge(!isEnlarged());
  for (const [id, action] of Object.entries({ ...actions, zoom })) {
    byId(id).addEventListener("click", action);
  }
  addEventListener("resize", () => enlarge(isEnlarged()));
  // A move across a seam has its halves at opposite edges, so a wrapped board opens whole.
  enlarge(!data.wraps && frame.clientWidth < frame.dataset.legibleWidth);
}
