// Where a lattice's arcs lie. Lanes count up from the line of characters, or down.

const length = (edge) => edge.end - edge.start;
const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** As many as `count` lanes can hold: those on a path, and then the likeliest. */
function labelled(edges, onPaths, count) {
  const load = [];
  return edges
    .filter((edge) => length(edge) > 1)
    .sort((a, b) => onPaths.has(b) - onPaths.has(a))
    .filter((edge) => {
      const covered = Array.from({ length: length(edge) }, (_, at) => edge.start + at);
      if (covered.some((at) => load[at] >= count)) return false;
      for (const at of covered) load[at] = (load[at] ?? 0) + 1;
      return true;
    });
}

function placed(edges, order) {
  const lanes = new Map();
  for (const edge of edges) {
    const taken = [...lanes].filter(([other]) => overlap(edge, other)).map(([, lane]) => lane);
    const lane = order.find((each) => !taken.includes(each));
    if (lane) lanes.set(edge, lane);
  }
  return lanes;
}

/** Shorter arcs lie nearer, so that few cross. An arc may find no lane, unless it is on a path. */
export function assignLanes(edges, onPaths, eachSide) {
  const order = Array.from({ length: eachSide }, (_, at) => [at + 1, -at - 1]).flat();
  const arcs = labelled(edges, onPaths, order.length).sort((a, b) => length(a) - length(b));
  let lanes = placed(arcs, order);
  if (arcs.some((edge) => onPaths.has(edge) && !lanes.has(edge))) {
    arcs.sort((a, b) => onPaths.has(b) - onPaths.has(a));
    lanes = placed(arcs, order);
  }
  for (const edge of edges) if (length(edge) === 1) lanes.set(edge, 0);
  return lanes;
}
