// Plays a walk move by move.
const { steps, ghosts, climbs, isTour } = data;
const last = points.length - 1;
const closing = steps.length; // the position after the closing move, if there is one

// For each position: the move that leads to it, and the discs and numbers that appear with it.
const moves = points.map((point, at) => {
  if (at in ghosts) return `M${points[at - 1]}L${ghosts[at][0]}M${ghosts[at][1]}L${point}`;
  return at === closing || steps[at] === steps[at - 1] + 1 ? `M${points[at - 1]}L${point}` : "";
});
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
let timer = null;

function show(wanted) {
  const before = position;
  position = Math.max(0, Math.min(last, wanted));
  for (let at = Math.min(before, position); at <= Math.max(before, position); at++) {
    for (const mark of marks[at]) mark.classList.toggle("ahead", at > position);
  }
  // Moves between a box's layers would bury the rest, so they are thinner.
  const made = moves.slice(0, position + 1);
  trail.setAttribute("d", made.filter((_, at) => !(at in climbs)).join(""));
  climbed.setAttribute("d", made.filter((_, at) => at in climbs).join(""));
  move.setAttribute("d", moves[position]);
  byId("slider").value = position + 1;
  byId("status").textContent = position === closing
    ? `Back on ${names[0]}${isTour ? ": the tour is closed" : ""}`
    : `Step ${steps[position]} of ${steps.at(-1)}: ${names[position]}`;
  putPiece(points[position]);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  if (position === last) show(0);
  const speed = Number(byId("speed").value);
  const stride = Math.ceil(speed / 25);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    show(position + stride);
    if (position === last) pause();
  }, (1000 * stride) / speed);
}

function go(wanted) {
  pause();
  show(wanted);
}

const actions = {
  first: () => go(0),
  back: () => go(position - 1),
  play: () => (timer === null ? play() : pause()),
  next: () => go(position + 1),
  last: () => go(last),
};
const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

byId("slider").max = last + 1;
byId("slider").addEventListener("input", (event) => go(event.target.value - 1));
byId("speed").addEventListener("change", () => timer === null || play());
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in keys)) return;
  if (event.key === " " && event.target.matches("button, select")) return; // it presses them
  event.preventDefault();
  actions[keys[event.key]]();
});

const speeds = [1, 4, 20, 100, 500, 2500];
for (const n of speeds) byId("speed").add(new Option(`${n} ${n > 1 ? "moves" : "move"}/s`, n));
byId("speed").value = speeds.slice(1).find((speed) => last <= 60 * speed); // a minute at most

show(last);
start(actions);
