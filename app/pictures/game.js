// A person numbers the squares, going on from the step `current` in the direction `way`.
const clues = new Map(data.clues);
const squares = names.map((_, square) => square);
const [lines, marks] = [shape("g", { stroke: BLUE }), shape("g", {})];
svg.querySelector(".board").after(lines);
svg.append(marks);

const reach = unit * Math.max(...(data.legs?.map((legs) => Math.hypot(...legs)) ?? [Infinity])) + 1;
let walk = new Map(clues); // in the order in which its steps were taken
let earlier = []; // what Undo returns to
let [current, way] = [undefined, 1];
let showsCounts = false;
const MOST_KEPT = 500; // changes that can be undone after a reload

const isFree = (step) => step !== undefined && !walk.has(step);
const nextStep = () => (current === undefined ? 1 : beside(current, way));
const firstClue = [...clues.keys()][0];
const own = (of = walk) => [...of].filter(([step]) => !clues.has(step));

function inReach(step) {
  const [before, after] = [walk.get(beside(step, -1)), walk.get(beside(step, 1))];
  return squares.filter((square) => leads[before]?.includes(square) ?? true)
    .filter((square) => after === undefined || leads[square].includes(after));
}

const choices = (step) => inReach(step).filter((square) => !whyNot(walk, step, square));

// Go along the numbers that stand already, to where there is work left.
function goOnFrom(step) {
  current = step;
  for (const direction of step === undefined ? [] : [way, -way]) {
    let far = step;
    for (let n = 0; n < walk.size && walk.has(beside(far, direction)); n++) {
      far = beside(far, direction);
    }
    if (isFree(beside(far, direction))) return void ([current, way] = [far, direction]);
  }
}

function change(changed, step) {
  earlier.push([walk, current, way]);
  walk = changed;
  goOnFrom(step);
  keep();
}

function put(step, square) {
  const reason = whyNot(walk, step, square);
  if (reason) say("refused", `No: ${reason}.`);
  else change(new Map(walk).set(step, square), step);
}

function choose(square) {
  const step = stepOf(walk, square);
  if (!step) return isFree(nextStep()) ? put(nextStep(), square) : say("refused", standing()[1]);
  way = step === current ? -way : 1;
  current = step;
  if (!isFree(nextStep())) way = -way;
  keep();
}

// A square's name, or a step and a name as in 12=b3.
function enter(text) {
  const bare = (name) => name.toLowerCase().replace(/[\s()]/g, "");
  const [, step, name] = (!names.includes(text) && text.match(/^(\d+)\s*=(.+)/)) || [0, 0, text];
  const square = [
    names.indexOf(name),
    ...[names, data.coordinates.map(String)].map((all) => all.map(bare).indexOf(bare(name))),
  ].find((found) => found >= 0);
  if (square === undefined) say("refused", `No: there is no square ${name}.`);
  else if (step) put(Number(step), square);
  else choose(square);
}

// A step beside one that stands, for which there is no square.
function deadStep() {
  const last = Math.max(...walk.keys());
  const isBeyond = (step) => !length && walk.size < last && step > last;
  const open = [...walk.keys()].flatMap((step) => [beside(step, -1), beside(step, 1)]);
  return open.find((step) => isFree(step) && !isBeyond(step) && !choices(step).length);
}

const stepsBeside = (step) => [beside(step, -1), beside(step, 1)].filter((near) => walk.has(near));

function whyDead(step) {
  const around = stepsBeside(step).map((near) => `step ${near} on ${names[walk.get(near)]}`);
  const reasons = new Set(inReach(step).map((square) => whyNot(walk, step, square)));
  const why = [...reasons].slice(0, 8).join("; ") || "no square is";
  return `step ${step} must be a move away from ${around.join(" and ")}, but ${why}`;
}

// How the game stands: a word for it, and a sentence.
function standing() {
  const inOrder = Array.from({ length: length ?? walk.size }, (_, at) => walk.get(at + 1));
  const isWhole = walk.size > 0 && !inOrder.includes(undefined);
  const fault = isWhole && whyUnsolved(inOrder);
  if (isWhole && !fault) return ["done", `Done: a tour of ${walk.size} squares.`];
  const dead = deadStep();
  if (dead) return ["stuck", `Stuck: ${whyDead(dead)}. Undo, or erase a number.`];
  if (walk.size === lastStep) return ["stuck", `Not solved: ${fault}. Undo, or erase a number.`];
  if (current === undefined) return ["playing", "Choose a square for step 1."];
  const here = `Step ${current} is on ${names[walk.get(current)]}.`;
  if (!isFree(nextStep())) return ["playing", `${here} Choose a number with a gap beside it.`];
  const legal = choices(nextStep()).map((square) => names[square]);
  return ["playing", `${here} Step ${nextStep()} can be on ${legal.join(", ") || "no square"}.`];
}

function say(word, sentence) {
  byId("status").className = word;
  byId("status").textContent = sentence;
}

// Warnsdorff's count: the moves that would lead on from the square, to free ones.
function onward(square) {
  const moves = squares.filter((to) => !(way > 0 ? whyNoMove(square, to) : whyNoMove(to, square)));
  return moves.filter((to) => !stepOf(walk, to)).length;
}

function label(square, text, size, attributes) {
  const [x, y] = points[square];
  return shape("text", { x, y: y + 0.36 * size, "font-size": size, ...attributes }, text);
}

function disc(square, radius, attributes) {
  return shape("circle", { cx: points[square][0], cy: points[square][1], r: radius, ...attributes });
}

function line(from, to) {
  const [[x1, y1], [x2, y2]] = [points[from], points[to]];
  const isFar = Math.hypot(x2 - x1, y2 - y1) > reach; // across a seam, or to another layer
  return shape("line", { x1, y1, x2, y2, "stroke-width": lineWidth / (isFar ? 4 : 1.5) });
}

function show() {
  const size = unit * Math.min(0.38, 0.95 / `${lastStep}`.length);
  const legal = isFree(nextStep()) && (walk.size || showsCounts) ? choices(nextStep()) : [];
  const counts = showsCounts ? legal.map(onward) : [];
  const fill = (at) => (showsCounts && counts[at] === Math.min(...counts) ? GOLD : "#bfe6c9");
  const stuck = standing()[0] === "stuck" ? stepsBeside(deadStep()) : [];
  const joined = [...walk].filter(([step]) => walk.has(beside(step, 1)));
  lines.replaceChildren(
    ...joined.map(([step, square]) => line(square, walk.get(beside(step, 1)))),
    ...[...walk.values()].map((square) => disc(square, 0.33 * unit, { fill: "#fff", stroke: "none" })),
  );
  marks.replaceChildren(
    ...own().map(([step, square]) => label(square, step, size, { class: "own", fill: BLUE })),
    ...legal.map((square, at) =>
      disc(square, 0.27 * unit, { class: "legal", fill: fill(at), stroke: "#17803d" })),
    ...counts.map((count, at) => label(legal[at], count, size, { class: "count", fill: INK })),
    ...stuck.map((step) => disc(walk.get(step), 0.45 * unit, { class: "dead", ...RING })),
  );
  piece.style.visibility = current === undefined ? "hidden" : "";
  if (current !== undefined) putPiece(points[walk.get(current)]);
  byId("work").value = written();
  say(...standing());
}

// As `verify` reads it: the squares in order, or a grid if the steps have gaps.
function written() {
  const inOrder = [...walk].sort(([a], [b]) => a - b).map(([, square]) => names[square]);
  if (!data.sides) return `${inOrder.join("\n")}\n`;
  if (Math.max(...walk.keys()) === walk.size) return `${data.header}\n${inOrder.join(" ")}\n`;
  const cells = new Map(squares.map((square) => [`${data.coordinates[square]}`, stepOf(walk, square) ?? "."]));
  const grid = (at) => {
    const inner = data.sides.length - at.length;
    if (!inner) return `${cells.get(`${at}`) ?? "#"}`.padStart(`${lastStep}`.length);
    const parts = Array.from({ length: data.sides[at.length] }, (_, n) => grid([...at, n]));
    return parts.join(inner > 1 ? "\n" : " "); // a box's layers in one block, as some may be blank
  };
  return `${data.header}\n${grid([])}\n`;
}

function hint() {
  const { solution, solutions } = data;
  if (standing()[0] === "done") return;
  if (!solution) return say("refused", solutions);
  const wrong = own().find(([step, square]) => solution[step - 1] !== square);
  if (wrong) {
    current = wrong[0];
    show();
    return say("refused", `Step ${current} is not on ${names[wrong[1]]} in ${solutions}: erase it.`);
  }
  const free = solution.map((_, at) => at + 1).filter(isFree);
  const step = free.includes(nextStep()) ? nextStep() : free[0];
  if (step) put(step, solution[step - 1]);
}

function erase() {
  if (current === undefined || clues.has(current)) return say("refused", "Choose a number of yours.");
  const kept = new Map([...walk].filter(([step]) => step !== current));
  const near = [beside(current, -way), beside(current, way), ...kept.keys()];
  change(kept, near.find((step) => kept.has(step)));
}

function undo() {
  if (earlier.length) [walk, current, way] = earlier.pop();
  keep();
}

function copy() {
  byId("work").hidden = false;
  byId("work").select(); // in case the browser keeps its clipboard from the page
  navigator.clipboard?.writeText(written())
    .then(() => say(standing()[0], "Copied, for knightstour verify."), () => {});
}

// Only a change is stored, so that a tab in which nothing was done overwrites nothing.
function keep() {
  const past = earlier.slice(-MOST_KEPT).map(([old, ...place]) => [own(old), ...place]);
  try {
    localStorage.setItem(data.key, JSON.stringify([own(), current, way, past]));
  } catch {} // a browser may forbid it, and the game goes on
  show();
}

function resume() {
  const state = ([taken, step, way]) => [new Map([...clues, ...taken]), step ?? undefined, way];
  goOnFrom(firstClue);
  try {
    const stored = JSON.parse(localStorage.getItem(data.key));
    [walk, current, way] = state(stored);
    earlier = stored[3].map(state);
  } catch {} // nothing is stored
  show();
}

let hasPut = false; // whether the last click put down a number, which a double click must not turn from
svg.addEventListener("click", (event) => {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const away = points.map(([px, py]) => Math.max(Math.abs(px - x), Math.abs(py - y)));
  const nearest = Math.min(...away);
  const square = away.indexOf(nearest);
  if (nearest > (data.sides ? unit / 2 : unit)) return say("refused", "No: there is no square there.");
  if (event.detail > 1 && hasPut && stepOf(walk, square)) return;
  hasPut = !stepOf(walk, square);
  choose(square);
  const flash = svg.appendChild(disc(square, 0.48 * unit, { fill: INK, opacity: 0 }));
  flash.animate({ opacity: [0.25, 0] }, 300).onfinish = () => flash.remove();
});
byId("typed").placeholder = `Type ${names[0]}`;
byId("typed").addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.value.trim()) return;
  enter(target.value.trim());
  target.value = "";
});
byId("hint").hidden = !data.solutions;

resume();
addEventListener("storage", ({ key }) => key === data.key && resume()); // from another tab
start({
  undo, erase, hint, copy,
  restart: () => change(new Map(clues), firstClue),
  counts: () => {
    showsCounts = !showsCounts;
    byId("counts").setAttribute("aria-pressed", showsCounts);
    show();
  },
});
