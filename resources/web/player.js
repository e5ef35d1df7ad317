// One timeline: its stage over its transport.

import { element } from "./dom.js";
import { createMergeStage } from "./merge-stage.js";
import { Playback } from "./playback.js";
import { createPruneStage } from "./prune-stage.js";
import { createTransport } from "./transport.js";

export function createPlayer(timeline, vocabularies) {
  const playback = new Playback(timeline);
  const createStage = timeline.kind === "prune" ? createPruneStage : createMergeStage;
  const stage = createStage(timeline, vocabularies[timeline.vocabulary], playback);
  const draw = () => stage.element.isConnected && stage.draw(playback.moment, playback.moving);
  playback.addEventListener("change", draw);
  const transport = timeline.last >= timeline.first && createTransport(playback, timeline);
  const player = element("section", { class: "player" }, stage.element, transport);
  // Also its first drawing, once it has a size.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(player);
  return { element: player, playback };
}
