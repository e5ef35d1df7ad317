// Curves and bars. Places come as percentages, so they need no redrawing at another size.

import { element, figure, svg } from "./dom.js";
import { prose } from "./lesson-parts.js";

const SERIES = 5; // colours in a theme
const DASHES = [null, "15 6", "4.5 4.5", "18 6 4.5 6"];

function colour(series) {
  return `color: var(--series-${series % SERIES})`;
}

function stroke(series) {
  return { class: "curve", style: colour(series), "stroke-dasharray": DASHES[series % DASHES.length] };
}

function legendEntry({ name, value }, series) {
  const line = svg("line", { x2: "100%", y1: "50%", y2: "50%", ...stroke(series) });
  const key = name && [svg("svg", { "aria-hidden": "true" }, line), element("b", {}, prose(name))];
  return element("li", {}, key, ` ${value} at the dot`);
}

function plot({ title, xTicks, yTicks, curves }) {
  const grid = yTicks.map(([y, text]) => [
    svg("line", { class: "grid", x2: "100%", y1: `${y}%`, y2: `${y}%` }),
    svg("text", { x: -8, y: `${y}%`, dy: "0.35em", "text-anchor": "end" }, text),
  ]);
  const sizes = xTicks.map(([x, text]) => {
    return svg("text", { x: `${x}%`, y: "100%", dy: "1.5em", "text-anchor": "middle" }, text);
  });
  const now = `${curves[0].dot[0]}%`;
  const lines = curves.map(({ points }, series) => {
    return svg("polyline", { points: points.join(" "), ...stroke(series) });
  });
  const dots = curves.map(({ dot }, series) => {
    return svg("circle", { cx: now, cy: `${dot[1]}%`, r: 6, style: colour(series) });
  });
  const drawing = svg(
    "svg",
    { role: "img", "aria-label": title },
    grid,
    sizes,
    svg("line", { class: "now", x1: now, x2: now, y2: "100%" }),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines),
    dots,
  );
  const legend = element("ul", {}, curves.map(legendEntry));
  const area = element("div", { class: "area" }, drawing);
  return element("div", { class: "plot" }, element("h3", {}, title), legend, area);
}

export function chartView({ plots }) {
  return element("div", { class: "plots" }, plots.map(plot));
}

export function countsView({ names, texts }) {
  const most = Math.max(1, ...texts.flatMap(([, counts]) => counts.map(([tokens]) => tokens)));
  function cell([tokens, unknown], series) {
    const bar = element("i", { style: `${colour(series)}; --share: ${tokens / most}` });
    const lost = unknown > 0 && element("span", { class: "unknown" }, ` ${figure(unknown)} unknown`);
    return element("td", {}, bar, figure(tokens), lost);
  }
  const titles = names.map((name, series) => {
    return element("th", { scope: "col", style: colour(series) }, prose(name));
  });
  const rows = texts.map(([name, counts]) => {
    return element("tr", {}, element("th", { scope: "row" }, prose(name)), counts.map(cell));
  });
  const hasUnknown = texts.some(([, counts]) => counts.some(([, unknown]) => unknown));
  return element(
    "table",
    { class: "token-counts", "aria-label": "Tokens in each text", "data-unknown": hasUnknown },
    element("thead", {}, element("tr", {}, element("td"), titles)),
    element("tbody", {}, rows),
  );
}
