// A word's lattice: its characters along a line, and an arc for each longer token that fits.

import { chip, visible } from "./chips.js";
import { element, svg } from "./dom.js";
import { assignLanes } from "./lattice-lanes.js";

const SIZES = [18, 16, 14, 12, 10]; // of the font, in pixels
const WIDEST_STEP = 150;
const MARGIN = 6;

/** The font's size and the points between characters. A long word may be wider than `width`. */
function fitted(characters, width) {
  const ems = characters.map((text) => Math.max(2.8, 0.6 * [...visible(text)].length + 1.5));
  const total = ems.reduce((sum, each) => sum + each);
  const size = SIZES.find((each) => each * total <= width) ?? SIZES.at(-1);
  const stretch = Math.max(size, Math.min(width, WIDEST_STEP * ems.length) / total);
  const nodes = [MARGIN];
  for (const each of ems) nodes.push(nodes.at(-1) + each * stretch);
  return { size, nodes };
}

function arcPath(left, right, spine, y, pitch) {
  const bend = Math.min((right - left) / 2, pitch * 1.3);
  const up = `Q${left + bend / 8} ${y} ${left + bend} ${y}`;
  return `M${left} ${spine}${up}H${right - bend}Q${right - bend / 8} ${y} ${right} ${spine}`;
}

/** `weighed` is the token to light. The chips lie over the SVG, so they look like all others. */
export function createLattice(data, tokens, weighed, width, height) {
  const edges = data.edges.map(([start, end, token, score]) => ({ start, end, token, score }));
  const { length } = data.arrivals;
  const pathTo = (end) => {
    const edge = edges[data.arrivals[end - 1]];
    return end ? [...pathTo(edge.start), edge] : [];
  };
  const second = new Set(data.second.map((at) => edges[at]));
  const weighedEdges = edges.filter((edge) => edge.token === weighed);
  const onPaths = new Set([...pathTo(length), ...(second.size ? second : weighedEdges)]);
  const singles = edges.filter((e) => e.end - e.start === 1).sort((a, b) => a.start - b.start);
  const characters = singles.map((edge) => tokens[edge.token].text);
  const { size, nodes } = fitted(characters, width - 2 * MARGIN);

  const [least, under] = [1.6 * size + 2, size]; // a chip's height, and a character's score's
  const [spine, half] = [(height - under) / 2, (height - under - least) / 2];
  const lanes = assignLanes(edges, onPaths, Math.max(1, Math.floor(half / least)));
  const pitch = Math.min(half / Math.max(...[...lanes.values()].map(Math.abs), 1), 1.6 * least);

  const drawn = edges.map((edge) => {
    const [left, right, lane] = [nodes[edge.start], nodes[edge.end], lanes.get(edge) ?? 0.5];
    const y = spine - lane * pitch + (lane < 0 ? under : 0);
    const arc = svg("path", { d: arcPath(left, right, spine, y, pitch) });
    if (!lanes.has(edge)) return { edge, arc };
    const place = `left:${(left + right) / 2}px;top:${y}px`;
    const label = element(
      "span",
      { class: lane ? "edge" : "edge on-line", style: place },
      chip(tokens[edge.token], { "data-weighed": edge.token === weighed }),
      element("span", { class: "score" }, edge.score),
    );
    return { edge, arc, label };
  });
  const arcs = svg("g");
  const dots = nodes.map((cx) => svg("circle", { cx, cy: spine, r: size / 4.5 }));
  const extent = nodes.at(-1) + MARGIN;
  const root = element(
    "div",
    {
      class: "lattice",
      role: "img",
      "aria-label": `The lattice of ${visible(characters.join(""))}`,
      "data-detour": second.size > 0,
      style: `font-size:${size}px;width:${extent}px`,
    },
    svg("svg", { width: extent, height }, arcs, dots),
    drawn.map(({ label }) => label),
  );

  let shown = "";
  /** What lies beyond the `searched` share of the word is faint. */
  function draw(searched, showsSecond) {
    const reached = Math.floor(searched * length);
    if (shown === `${reached} ${showsSecond}`) return;
    shown = `${reached} ${showsSecond}`;
    const best = new Set(pathTo(reached));
    for (const { edge, arc, label } of drawn) {
      for (const node of label ? [arc, label] : [arc]) {
        node.classList.toggle("best", best.has(edge));
        node.classList.toggle("second", showsSecond && second.has(edge));
        node.classList.toggle("ahead", edge.end > reached);
      }
    }
    const layer = ({ edge }) => 2 * best.has(edge) + second.has(edge);
    arcs.replaceChildren(...drawn.toSorted((a, b) => layer(a) - layer(b)).map(({ arc }) => arc));
    for (const [at, dot] of dots.entries()) dot.classList.toggle("ahead", at > reached);
  }

  const [lit] = weighedEdges.filter((edge) => onPaths.has(edge));
  return { element: root, draw, centre: lit ? (nodes[lit.start] + nodes[lit.end]) / 2 : null };
}
