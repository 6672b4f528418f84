// Replays searches. A row is one placement: its step, its square, and its time, which counts the
// placements and starts before it. Of a long search only some rows are kept, but with each row its
// whole path and all that was tried beside that.
const { closed, needed, barred, directed, isBackwards } = data;
const [RED, GREEN] = [RING.stroke, "#17803d"];
const figure = (n) => n.toLocaleString("en");
const plural = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
const listed = (squares) => new Intl.ListFormat("en").format(
  squares.slice(0, 5).map((square, at) => (at === 4 ? `${figure(squares.length - 4)} more` : names[square])));
const forwards = data.leads.map((onward, from) => onward.filter((to) => !(`${from},${to}` in barred)));
const backwards = names.map(() => []);
forwards.forEach((onward, from) => onward.forEach((to) => backwards[to].push(from)));

// If every move changes colour, a colour for each square, so that a full tour's last one is known.
const colours = new Map([[0, 0]]);
for (const [square, colour] of colours) {
  for (const to of [...forwards[square], ...backwards[square]]) colours.has(to) || colours.set(to, 1 - colour);
}
const alternates = data.length === names.length && colours.size === names.length &&
  forwards.every((onward, from) => onward.every((to) => colours.get(to) !== colours.get(from)));
const mayEnd = (first, last) => !alternates || (colours.get(first) + colours.get(last) + names.length) % 2 === 1;

async function unpacked(text) {
  const bytes = new Blob([Uint8Array.from(atob(text), (char) => char.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function mark(square, radius, attributes, text, ink = INK) {
  const [x, y] = points[square];
  const size = Math.min(0.38 * unit, 1.3 * radius, (2.9 * radius) / `${text}`.length);
  const words = shape("text", { x, y: y + 0.36 * size, "font-size": size, fill: ink }, text);
  return [shape("circle", { cx: x, cy: y, r: radius, ...attributes }), ...(text === undefined ? [] : [words])];
}

class Search {
  constructor([summary, reason, changes, heat]) {
    const sums = (column, sum = 0) => column.map((change) => (sum += change));
    [this.steps, this.squares, this.times] = changes.map((column) => sums(column));
    [this.leads, this.sources] = isBackwards ? [backwards, forwards] : [forwards, backwards];
    this.end = isBackwards ? null : data.end;
    Object.assign(this, { summary, reason, heat, last: this.steps.length - 1 });
    this.total = heat.reduce((a, b) => a + b);
    this.isWhole = this.total === this.steps.length;
    // A row's subtree reaches up to the row at its end.
    [this.parents, this.ends, this.placements] = [[], [], []];
    let [path, starts] = [[], 0];
    this.steps.forEach((step, row) => {
      for (const left of path.splice(step - 1)) this.ends[left] = row;
      this.parents[row] = path.at(-1);
      this.placements[row] = this.times[row] + 1 - (starts += step === 1);
      path.push(row);
    });
    this.deepest = this.steps.indexOf(this.steps.reduce((a, b) => Math.max(a, b), 0));
    this.mistake = this.findMistake(path);
  }

  size = (row) => (this.times[this.ends[row]] ?? this.total) - this.times[row];
  name = (row) => `step ${this.steps[row]} on ${names[this.squares[row]]}`;
  isFolded = (row) => this.size(row) > 1 && this.parents[row + 1] !== row;

  walkTo(row) {
    const walk = [];
    for (; row !== undefined; row = this.parents[row]) walk.push(this.squares[row]);
    return walk.reverse();
  }

  tried(row) {
    const rows = [];
    for (let next = row + 1; next <= this.last && this.parents[next] === row; next = this.ends[next]) rows.push(next);
    return rows;
  }

  // The costliest choice that was taken back; with no tour, the first that plainly rules one out.
  findMistake(path) {
    if (this.summary.includes("unknown")) {
      let [low, high] = [0, path.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (this.doom(this.walkTo(path[middle]))) high = middle;
        else low = middle + 1;
      }
      return path[low];
    }
    const undone = this.reason ? [] : Object.keys(this.ends).map(Number);
    return undone.reduce((worst, row) => (this.size(row) > this.size(worst) ? row : worst), undone[0]);
  }

  // The squares that the walk has left with too few moves, and a sentence about them.
  doom(walk) {
    const visited = new Set(walk);
    const [lost, ends, reached] = [[], [], new Set(walk.slice(-1))];
    for (const from of reached) for (const to of this.leads[from]) visited.has(to) || reached.add(to);
    for (const square of needed.filter((at) => !visited.has(at))) {
      const ins = this.sources[square].filter((from) => !visited.has(from) || from === walk.at(-1));
      const outs = this.leads[square].filter((to) => !visited.has(to) || (closed && to === walk[0]));
      if (!reached.has(square)) lost.push(square);
      else if (!outs.length || new Set([...ins, ...outs]).size < 2) ends.push(square);
    }
    if (lost.length) return [lost, `${listed(lost)} can no longer be reached`];
    const traps = ends.filter((square) => closed || square !== this.end);
    if (traps.length > (closed || this.end !== null ? 0 : 1)) {
      const room = closed ? "a closed tour has no end" : this.end === null ? "only one can be last" : "the end is given";
      return [traps, `${listed(traps)} could be entered but not left, and ${room}`];
    }
    if (traps.length && !mayEnd(walk[0], traps[0])) {
      return [traps, `${listed(traps)} could be entered but not left, and has the wrong colour to be last`];
    }
    const home = (from) => !visited.has(from) || (from === walk.at(-1) && needed.every((at) => visited.has(at)));
    if (closed && !this.sources[walk[0]].some(home)) return [[walk[0]], `no move leads back to ${names[walk[0]]}`];
  }

  story() {
    const { mistake: row, total, reason } = this;
    const ending = `${this.summary.includes("unknown") ? "It gave up" : "There is no tour"}: ${reason}.`;
    if (row === undefined) return reason ? ending : "It never has to go back.";
    const doom = this.doom(this.walkTo(row));
    const after = doom ? ` After it, ${doom[1]}.` : "";
    const share = `${plural(this.size(row), "placement")}, ${Math.floor((100 * this.size(row)) / total)}% of its work`;
    if (reason) return `${ending} By ${this.name(row)} it has gone wrong: ${doom[1]}. It never takes that back (${share}).`;
    const right = names[this.walkTo(this.last)[this.steps[row] - 1]];
    return `Its costliest mistake is ${this.name(row)}, where the tour takes ${right}.${after} Undoing it takes ${share} (red in the plot).`;
  }

  build() {
    const pane = byId("panes").appendChild(byId("pane").content.firstElementChild.cloneNode(true));
    this.part = (selector) => pane.querySelector(selector);
    this.part("h2").textContent = this.summary;
    this.part(".story").textContent = this.story();
    [this.marks, this.map] = [".view", ".heat"].map((view) => {
      const board = this.part(view).appendChild(svg.cloneNode(true));
      board.style.minWidth = `${(board.viewBox.baseVal.width / unit) * (names.length > 999 ? 42 : 32)}px`;
      return board.appendChild(shape("g", { "stroke-width": lineWidth / 2 }));
    });
    this.drawHeat();
    if (this.last >= 0) this.drawPlot();
    return this;
  }

  drawHeat() {
    const most = Math.max(...this.heat);
    const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });
    const shade = (share) => `hsl(${45 - 40 * share} 90% ${96 - 36 * share}%)`;
    this.map.append(...this.heat.flatMap((count, square) =>
      mark(square, 0.46 * unit, { fill: shade(Math.max(0, count - 1) / (most || 1)) }, short.format(count))));
    this.part(".remarks").textContent = [
      "Where the work went: how often each square was placed.",
      !this.isWhole && "Only the first 100,000 placements, the end and some glimpses between them are kept. The plot and this map cover them all.",
      isBackwards && "The search runs backwards, so its step 1 is the tour's end.",
    ].filter(Boolean).join(" ");
  }

  // Depth against placements. Each column shows the lowest and the highest step in it.
  drawPlot() {
    const [plot, top, all] = [this.part(".plot"), this.steps[this.deepest] + 1, this.placements[this.last]];
    this.across = (row) => (1000 * (this.placements[row] ?? all)) / (all || 1);
    const [columns, wide] = [new Map(), this.isWhole ? 2 : 10]; // of 1,000
    this.steps.forEach((step, row) => {
      const x = wide * Math.round(this.across(row) / wide);
      const [low, high] = columns.get(x) ?? [step, step];
      columns.set(x, [Math.min(low, step), Math.max(high, step)]);
    });
    const [lows, highs] = [0, 1].map((side) => [...columns].map(([x, steps]) => `${x},${top - steps[side]}`));
    const [from, to] = [this.mistake, this.ends[this.mistake]].map(this.across);
    this.cursor = shape("line", { y1: 0, y2: top, stroke: "#d98e04", "stroke-width": 4 });
    plot.append(
      shape("rect", { x: from, width: to - from, height: top, fill: "#f6c9cd" }),
      shape("polygon", { points: [...lows, ...highs.reverse()].join(" "), fill: "#93a8c7", stroke: BLUE }),
      this.cursor,
    );
    plot.setAttribute("viewBox", `-4 0 1008 ${top}`);
    plot.setAttribute("aria-label", `${this.summary}: depth against placements`);
    plot.setAttribute("aria-valuemax", all);
    this.part(".legend").textContent = `depth, up to ${top - 1}, against placements`;
    this.part(".total").textContent = figure(all);
    const seek = (share) => {
      const row = this.placements.findIndex((placed) => placed >= Math.round(share * all));
      pause();
      this.show(row < 0 ? this.last : row);
    };
    plot.onpointerdown = plot.onpointermove = (event) => {
      if (event.buttons) seek((event.clientX - plot.getBoundingClientRect().left) / plot.clientWidth);
    };
    plot.onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
      const leap = { PageDown: -0.05, PageUp: 0.05 }[event.key];
      if (!(by || leap) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      pause();
      if (by) this.show(this.row + by);
      else seek(this.across(this.row) / 1000 + leap);
    };
  }

  // The squares to go to: first those that are tried, in their order.
  candidates(row, walk) {
    const visited = new Set(walk);
    const isOpen = (to) => !visited.has(to) || (closed && to === walk[0] && (directed || walk.length > 1));
    const tried = new Map(this.tried(row).map((child) => [this.squares[child], child]));
    const free = new Set([...tried.keys(), ...this.leads[walk.at(-1)].filter((to) => !visited.has(to))]);
    return [...free].map((square) => ({ square, child: tried.get(square), count: this.leads[square].filter(isOpen).length }));
  }

  fate(child) {
    if (child === undefined) return "not tried";
    if (child in this.ends || this.summary.includes("impossible")) return `fails after ${plural(this.size(child), "placement")}`;
    return this.reason ? "the search stops within it" : "leads to the tour";
  }

  why(row, candidates, doom) {
    if (row === this.last && !this.reason) return "";
    if (row === this.last && this.summary.includes("unknown")) return `Stopped: ${this.reason}.`;
    if (this.isFolded(row)) return `The ${figure(this.size(row) - 1)} placements from here are not kept.`;
    if (this.size(row) > 1) return doom ? `Lost already, and the search goes on: ${doom[1]}.` : "";
    if (!candidates.length) return `Given up: no move is left${doom ? `, and ${doom[1]}` : ""}.`;
    const isEnd = candidates.every(({ square }) => square === this.end);
    return `Given up: ${doom?.[1] ?? (isEnd ? "it leads only to the end" : "the demands allow none of its moves")}.`;
  }

  show(wanted = this.row) {
    const row = (this.row = Math.max(0, Math.min(this.last, wanted)));
    const walk = this.walkTo(row);
    const [candidates, doom] = [this.candidates(row, walk), this.doom(walk)];
    const isBack = this.steps[row] <= this.steps[row - 1];
    const undone = isBack ? this.walkTo(row - 1).slice(Math.max(0, walk.length - 2)) : [];
    const line = (squares, style) =>
      shape("polyline", { points: squares.map((square) => points[square]).join(" "), fill: "none", ...style });
    const current = { class: "piece", fill: GOLD, stroke: INK };
    this.marks.replaceChildren(
      line(undone, { class: "undone", stroke: RED, "stroke-dasharray": 2 * lineWidth }),
      line(walk, { stroke: BLUE, "stroke-width": lineWidth }),
      ...walk.flatMap((square, at) =>
        mark(square, 0.33 * unit, at === walk.length - 1 ? current : { fill: "#fff", stroke: BLUE }, at + 1)),
      ...candidates.flatMap(({ square, count }) => mark(square, 0.25 * unit, { fill: GREEN }, count, "#fff")),
      ...(doom?.[0] ?? []).flatMap((square) => mark(square, 0.43 * unit, { class: "doomed", ...RING })),
    );
    bringIntoView(this.marks.querySelector(".piece"), this.part(".view"));
    const when = this.steps[row] > 1 ? `Placement ${figure(this.placements[row])}` : "Start";
    const isTour = row === this.last && !this.reason;
    const here = `${when}: ${isBack ? "back, to try " : ""}${this.name(row)}.${isTour ? " That is a tour." : ""}`;
    this.part(".here").textContent = here;
    this.part(".why").textContent = this.why(row, candidates, doom);
    this.part("ol").replaceChildren(...(this.isFolded(row) ? [] : candidates).map(({ square, child, count }) => {
      const fate = this.fate(child);
      const textContent = `${names[square]} (count ${count}): ${fate}`;
      return Object.assign(document.createElement("li"), { textContent, className: fate.startsWith("fails") ? "failed" : "" });
    }));
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.across(row));
    this.part(".plot").setAttribute("aria-valuenow", this.placements[row]);
    this.part(".plot").setAttribute("aria-valuetext", here);
  }

  nextBacktrack() {
    let row = this.row + 1;
    while (this.steps[row] > this.steps[row - 1]) row++;
    return row;
  }
}

piece.remove();
Promise.all(data.searches.map(unpacked)).then((all) => {
  const searches = all.map((fields) => new Search(fields).build()).filter(({ last }) => last >= 0);
  const toEach = (row) => () => searches.forEach((search) => search.show(row(search)));
  const jumps = {
    backtrack: toEach((search) => search.nextBacktrack()),
    deepest: toEach((search) => search.deepest),
    mistake: toEach((search) => search.mistake ?? search.row ?? search.last),
  };
  const move = (by) => toEach((search) => search.row + by)();
  const isOver = () => searches.every((search) => search.row === search.last);
  const actions = controls({ length: 0, move, isOver }, jumps, { b: "backtrack", d: "deepest", m: "mistake" });
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  jumps.mistake();
});
