// A person numbers the squares, going on from the step `current` in the direction `way`.
const clues = new Map(data.clues);
const squares = names.map((_, square) => square);
const [lines, marks] = [shape("g", { stroke: BLUE }), shape("g", {})];
svg.querySelector(".board").after(lines);
svg.append(marks);

let walk = new Map(clues); // in the order in which its steps were taken
const earlier = []; // what Undo returns to
let [current, way] = [undefined, 1];
let showsCounts = false;

const isFree = (step) => step !== undefined && !walk.has(step);
const nextStep = () => (current === undefined ? 1 : beside(current, way));
const firstClue = [...clues.keys()][0];
const own = () => [...walk].filter(([step]) => !clues.has(step));

function choices(step) {
  const [before, after] = [walk.get(beside(step, -1)), walk.get(beside(step, 1))];
  const near = squares.filter((square) => leads[before]?.includes(square) ?? true)
    .filter((square) => after === undefined || leads[square].includes(after));
  return near.filter((square) => !whyNot(walk, step, square));
}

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
  show();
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
  show();
}

// A square's name, or a step and a name as in 12=b3.
function enter(text) {
  const bare = (name) => name.toLowerCase().replace(/[\s()]/g, "");
  const [, step, name] = (!names.includes(text) && text.match(/^(\d+)\s*=(.+)/)) || [0, 0, text];
  const square = [
    names.indexOf(name),
    ...[names, data.coordinates].map((all) => all.map(bare).indexOf(bare(name))),
  ].find((found) => found >= 0);
  if (square === undefined) say("refused", `No: there is no square ${name}.`);
  else if (step) put(Number(step), square);
  else choose(square);
}

// How the game stands: a word for it, and a sentence.
function standing() {
  const inOrder = Array.from({ length: length ?? walk.size }, (_, at) => walk.get(at + 1));
  const isWhole = walk.size > 0 && !inOrder.includes(undefined);
  const fault = isWhole && whyUnsolved(inOrder);
  if (isWhole && !fault) return ["done", `Done: a tour of ${walk.size} squares.`];
  const open = [...walk.keys()].flatMap((step) => [beside(step, -1), beside(step, 1)]);
  const isBeyond = (step) => !length && !isWhole && step > Math.max(...walk.keys());
  const dead = open.find((step) => isFree(step) && !isBeyond(step) && !choices(step).length);
  if (dead) return ["stuck", `Stuck: no square can be step ${dead}. Undo, or erase a number.`];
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
  const isFar = Math.hypot(x2 - x1, y2 - y1) > data.reach; // across a seam, or to another layer
  return shape("line", { x1, y1, x2, y2, "stroke-width": lineWidth / (isFar ? 4 : 1.5) });
}

function show() {
  const size = unit * Math.min(0.38, 0.95 / `${lastStep}`.length);
  const legal = isFree(nextStep()) && (walk.size || showsCounts) ? choices(nextStep()) : [];
  const counts = showsCounts ? legal.map(onward) : [];
  const fill = (at) => (showsCounts && counts[at] === Math.min(...counts) ? GOLD : "#bfe6c9");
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
  );
  piece.style.visibility = current === undefined ? "hidden" : "";
  if (current !== undefined) putPiece(points[walk.get(current)]);
  byId("work").value = written();
  say(...standing());
  try {
    localStorage.setItem(data.key, JSON.stringify([own(), current, way]));
  } catch {} // a browser may forbid it, and the game goes on
}

// As `verify` reads it: the squares in order, or a grid if the steps have gaps.
function written() {
  const inOrder = [...walk].sort(([a], [b]) => a - b).map(([, square]) => names[square]);
  if (!data.grid) return `${inOrder.join("\n")}\n`;
  if (Math.max(...walk.keys()) === walk.size) return `${data.header}\n${inOrder.join(" ")}\n`;
  const cell = (square) => `${stepOf(walk, Number(square)) ?? "."}`.padStart(`${lastStep}`.length);
  return `${data.header}\n${data.grid.replace(/\{(\d+)\}/g, (_, square) => cell(square))}`;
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
  show();
}

function copy() {
  byId("work").hidden = false;
  byId("work").select(); // in case the browser keeps its clipboard from the page
  navigator.clipboard?.writeText(written())
    .then(() => say(standing()[0], "Copied, for knightstour verify."), () => {});
}

function resume() {
  goOnFrom(firstClue);
  try {
    const [taken, step, direction] = JSON.parse(localStorage.getItem(data.key));
    for (const [each, square] of taken) {
      earlier.push([walk, current, way]);
      walk = new Map(walk).set(each, square);
      goOnFrom(each);
    }
    if (walk.has(step)) [current, way] = [step, direction];
  } catch {} // nothing is stored
  show();
}

svg.addEventListener("click", (event) => {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const away = points.map(([px, py]) => Math.max(Math.abs(px - x), Math.abs(py - y)));
  const nearest = Math.min(...away);
  if (nearest <= (data.grid ? unit / 2 : unit)) choose(away.indexOf(nearest));
  else say("refused", "No: there is no square there.");
});
byId("typed").placeholder = `Type ${names[0]}`;
byId("typed").addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.value.trim()) return;
  enter(target.value.trim());
  target.value = "";
});
byId("hint").hidden = !data.solutions;

resume();
start({
  undo, erase, hint, copy,
  restart: () => change(new Map(clues), firstClue),
  counts: () => {
    showsCounts = !showsCounts;
    byId("counts").setAttribute("aria-pressed", showsCounts);
    show();
  },
});
