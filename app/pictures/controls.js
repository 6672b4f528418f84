// The buttons and keys that play a walk or a search.
let timer = null;

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

// `move` goes on or back by so many moves, as far as there are any. Returns the buttons' actions.
function controls({ length, move, isOver }, jumps = {}, jumpKeys = {}) {
  function play() {
    pause();
    if (isOver()) move(-Infinity);
    const speed = Number(byId("speed").value);
    const stride = Math.ceil(speed / 25);
    byId("play").textContent = "Pause";
    timer = setInterval(() => {
      move(stride);
      if (isOver()) pause();
    }, (1000 * stride) / speed);
  }

  const actions = { play: () => (timer === null ? play() : pause()) };
  const steps = { first: -Infinity, back: -1, next: 1, last: Infinity };
  for (const [id, by] of Object.entries(steps)) actions[id] = () => (pause(), move(by));
  for (const [id, jump] of Object.entries(jumps)) actions[id] = () => (pause(), jump());
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last", ...jumpKeys };
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    if (event.key === " " && event.target.matches("button, select")) return; // it presses them
    const id = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!id) return;
    event.preventDefault();
    actions[id]();
  });

  const speeds = [1, 4, 20, 100, 500, 2500];
  for (const n of speeds) byId("speed").add(new Option(`${n} ${n > 1 ? "moves" : "move"}/s`, n));
  byId("speed").value = speeds.slice(1).find((speed) => length <= 60 * speed); // a minute at most
  byId("speed").addEventListener("change", () => timer === null || play());
  return actions;
}
