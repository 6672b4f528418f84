// Plays a walk move by move.
const { steps, ghosts, layers, isTour } = data;
const last = points.length - 1;
const closing = steps.length; // the position after the closing move, if there is one

// For each position: the move that leads to it, and the discs and numbers that appear with it.
const moves = points.map((point, at) => {
  if (at in ghosts) return `M${points[at - 1]}L${ghosts[at][0]}M${ghosts[at][1]}L${point}`;
  return at === closing || steps[at] === steps[at - 1] + 1 ? `M${points[at - 1]}L${point}` : "";
});
const climbs = (at) => at > 0 && `${layers[at - 1]}` !== `${layers[at % closing]}`;
const marks = points.map(() => []);
const crossings = Object.keys(ghosts);
for (const kind of [".stops circle", ".numbers text"]) {
  svg.querySelectorAll(kind).forEach((mark, at) => marks[at].push(mark));
}
for (const kind of [".ghosts circle", ".ghosts text"]) {
  svg.querySelectorAll(kind).forEach((mark, n) => marks[crossings[Math.floor(n / 2)]].push(mark));
}

const trail = shape("path", { id: "trail", stroke: BLUE, "stroke-width": lineWidth });
const climbed = shape("path", { id: "climbed", stroke: "#5b76a3", "stroke-width": lineWidth / 2.5 });
const move = shape("path", { id: "move", stroke: "#d98e04", "stroke-width": 2 * lineWidth });
[...svg.querySelectorAll(".path")].at(-1).after(climbed, trail, move);

let position = last;

function show(wanted) {
  const before = position;
  position = Math.max(0, Math.min(last, wanted));
  for (let at = Math.min(before, position); at <= Math.max(before, position); at++) {
    for (const mark of marks[at]) mark.classList.toggle("ahead", at > position);
  }
  // Moves between a box's layers would bury the rest, so they are thinner.
  const made = moves.slice(0, position + 1);
  trail.setAttribute("d", made.filter((_, at) => !climbs(at)).join(""));
  climbed.setAttribute("d", made.filter((_, at) => climbs(at)).join(""));
  move.setAttribute("d", moves[position]);
  byId("slider").value = position + 1;
  byId("status").textContent = position === closing
    ? `Back on ${names[0]}${isTour ? ": the tour is closed" : ""}`
    : `Step ${steps[position]} of ${steps.at(-1)}: ${names[position]}`;
  putPiece(points[position]);
}

function go(wanted) {
  pause();
  show(wanted);
}

byId("slider").max = last + 1;
byId("slider").addEventListener("input", (event) => go(event.target.value - 1));
show(last);
start(controls({ length: last, move: (by) => show(position + by), isOver: () => position === last }));
