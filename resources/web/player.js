// One timeline: its stage over its transport.

import { createCode } from "./code.js";
import { element } from "./dom.js";
import { createMergeStage } from "./merge-stage.js";
import { createParityStage } from "./parity-stage.js";
import { Playback } from "./playback.js";
import { createPredict } from "./predict.js";
import { createPruneStage } from "./prune-stage.js";
import { createTransport } from "./transport.js";

/**
 * Puts a stage, which is { element, draw }, over the dock, which stays in view on a small screen.
 * The dock has the transport, with any `buttons`, and over it what is `said`.
 */
export function withTransport(stage, playback, timeline, { said, buttons = [] } = {}) {
  const about = "Show the program that does this";
  const codeButton = element("button", { type: "button", title: about, "aria-pressed": "false", onclick: () => showCode(!hasCode()) }, "Code");
  let code = null; // it is made when first shown
  const hasCode = () => Boolean(code?.element.parentNode);

  function draw() {
    if (!stage.element.isConnected) return;
    const values = stage.draw(playback.moment, playback.moving);
    if (hasCode()) code.draw(playback.moment, values?.(), stage.element.hasAttribute("data-asking"));
  }

  function showCode(isShown, helper) {
    if (!timeline.code) return;
    code ??= createCode(timeline.code);
    if (helper !== undefined) code.openOnly(helper);
    if (isShown) player.prepend(code.element);
    else code.element.remove();
    codeButton.setAttribute("aria-pressed", isShown);
    draw();
  }

  playback.addEventListener("change", draw);
  const transport = timeline.last >= timeline.first && createTransport(playback, timeline, [buttons, timeline.code && codeButton]);
  const dock = element("div", { class: "dock" }, said, transport);
  const player = element("section", { class: "player" }, stage.element, dock);
  // Also its first drawing, once it has a size.
  const observer = new ResizeObserver(() => {
    requestAnimationFrame(() => {
      player.style.setProperty("--dock", `${dock.offsetHeight}px`);
      draw();
    });
  });
  for (const node of [stage.element, dock]) observer.observe(node);
  return { element: player, playback, showCode };
}

export function createPlayer(timeline, vocabularies) {
  const playback = new Playback(timeline);
  const createStage = { merge: createMergeStage, parity: createParityStage, prune: createPruneStage }[timeline.kind];
  const stage = createStage(timeline, vocabularies[timeline.vocabulary], playback);
  const predict = stage.quiz && timeline.last >= timeline.first ? createPredict(stage, playback) : null;
  const player = withTransport(stage, playback, timeline, { said: predict?.element, buttons: [predict?.button] });
  return { ...player, stopPredicting: predict?.stop, chosen: stage.chosen };
}
