// The rules of the game. A square is its place in `names`, and a `walk` maps steps to squares.
// `length` is the number of steps, or null if the player chooses it.
const { length, closed, leads, barred, moveName, end, via, required, needed } = data;
const lastStep = length ?? names.length;
const between = (a, b) => `${names[a]}-${names[b]}`;

function stepOf(walk, square) {
  for (const [step, other] of walk) if (other === square) return step;
}

// The step after this one, or with `way` -1 the one before, if there is one.
function beside(step, way) {
  if (step + way >= 1 && step + way <= lastStep) return step + way;
  return closed && length ? (way > 0 ? 1 : length) : undefined;
}

function whyNoMove(from, to) {
  if (from === undefined || to === undefined) return "";
  if (`${from},${to}` in barred) return `the move ${between(from, to)} ${barred[[from, to]]}`;
  return leads[from].includes(to) ? "" : `${names[from]} to ${names[to]} is not ${moveName}`;
}

// Why the square cannot take the step, or "". What only a whole walk can show is left to `whyUnsolved`.
function whyNot(walk, step, square) {
  if (!(step >= 1 && step <= lastStep)) return `the steps run from 1 to ${lastStep}`;
  if (walk.has(step)) return `step ${step} is on ${names[walk.get(step)]} already`;
  if (stepOf(walk, square)) return `${names[square]} is step ${stepOf(walk, square)} already`;
  const [before, after] = [beside(step, -1), beside(step, 1)];
  const [into, out] = [whyNoMove(walk.get(before), square), whyNoMove(square, walk.get(after))];
  if (into || out) return `step ${into ? before : step} to ${into ? step : after}: ${into || out}`;
  const longer = new Map(walk).set(step, square);
  if (stepOf(longer, end) < Math.max(...longer.keys())) return `the walk must end on ${names[end]}`;
  return whyOutOfOrder(longer) || whyUnjoined(longer);
}

function whyOutOfOrder(walk) {
  let step = 0; // the earliest at which the squares so far can have been visited
  for (const [at, square] of via.entries()) {
    const own = stepOf(walk, square);
    if (own <= step) return `${names[via[at - 1]]} must come before ${names[square]}`;
    if (own) step = own;
    else do step++; while (walk.has(step));
  }
  return step > lastStep ? `no step would be left for ${names[via.at(-1)]}` : "";
}

function whyUnjoined(walk) {
  const mayLeadTo = (a, b) => {
    const [from, to] = [stepOf(walk, a), stepOf(walk, b)];
    const mayClose = closed && !length && (from === 1 || to === 1);
    const around = [beside(from, -1), beside(from, 1)].filter(Boolean);
    return !from || mayClose || around.some((step) => (to ? step === to : !walk.has(step)));
  };
  const lost = required.find(([a, b]) => !mayLeadTo(a, b) || !mayLeadTo(b, a));
  return lost ? `the move ${between(...lost)} is required` : "";
}

// Why these squares, in this order, are no solution, or "".
function whyUnsolved(squares) {
  const [first, last] = [squares[0], squares.at(-1)];
  const moves = squares.map((square, at) => [square, squares[at + 1] ?? first]);
  if (!closed) moves.pop();
  const made = new Set(moves.flatMap(([a, b]) => [`${a},${b}`, `${b},${a}`]));
  const missed = needed.find((square) => !squares.includes(square));
  const lost = required.find((move) => !made.has(`${move}`));
  const keeps = (image) =>
    squares.every((square) => squares.includes(image[square])) &&
    moves.every(([a, b]) => made.has(`${image[a]},${image[b]}`));
  const isEven = (side, axis) => { // whether all lines along this axis have one sum
    const sums = new Map();
    squares.forEach((square, at) => {
      const line = `${data.coordinates[square].filter((_, other) => other !== axis)}`;
      sums.set(line, (sums.get(line) ?? 0) + at + 1);
    });
    return new Set(sums.values()).size === 1 && sums.size * side === data.sides.reduce((a, b) => a * b);
  };
  const faults = [
    missed !== undefined && `${names[missed]} is never visited`,
    closed && squares.length < 3 && "a closed tour has three squares or more",
    ...moves.map((move) => whyNoMove(...move)),
    end !== null && last !== end && `the walk must end on ${names[end]}`,
    whyOutOfOrder(new Map(squares.map((square, at) => [at + 1, square]))),
    lost && `the move ${between(...lost)} is required`,
    data.strictlyOpen && leads[last].includes(first) &&
      `${names[last]} attacks ${names[first]}, and the tour must be strictly open`,
    data.images && !data.images.some(keeps) && "it lacks the symmetry",
    data.magic && !data.sides.every(isEven) && "its sums are not magic",
  ];
  return faults.find(Boolean) ?? "";
}
