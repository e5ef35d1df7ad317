// One timeline: its stage over its transport.

import { element } from "./dom.js";
import { createMergeStage } from "./merge-stage.js";
import { Playback } from "./playback.js";
import { createPredict } from "./predict.js";
import { createPruneStage } from "./prune-stage.js";
import { createTransport } from "./transport.js";

/**
 * Puts a stage, which is { element, draw }, over the dock, which stays in view on a small screen.
 * The dock has the transport, with any `buttons`, and over it what is `said`.
 */
export function withTransport(stage, playback, timeline, { said, buttons = [] } = {}) {
  const draw = () => stage.element.isConnected && stage.draw(playback.moment, playback.moving);
  playback.addEventListener("change", draw);
  const transport = timeline.last >= timeline.first && createTransport(playback, timeline, buttons);
  const dock = element("div", { class: "dock" }, said, transport);
  const player = element("section", { class: "player" }, stage.element, dock);
  // Also its first drawing, once it has a size.
  const observer = new ResizeObserver(() => {
    requestAnimationFrame(() => {
      player.style.setProperty("--dock", `${dock.offsetHeight}px`);
      draw();
    });
  });
  for (const node of [player, dock]) observer.observe(node);
  return { element: player, playback };
}

export function createPlayer(timeline, vocabularies) {
  const playback = new Playback(timeline);
  const createStage = timeline.kind === "prune" ? createPruneStage : createMergeStage;
  const stage = createStage(timeline, vocabularies[timeline.vocabulary], playback);
  const predict = stage.quiz && timeline.last >= timeline.first ? createPredict(stage, playback) : null;
  const player = withTransport(stage, playback, timeline, { said: predict?.element, buttons: [predict?.button] });
  return { ...player, stopPredicting: predict?.stop, chosen: stage.chosen };
}
