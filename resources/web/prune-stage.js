import { element } from "./dom.js";

export function createPruneStage(timeline) {
  const stage = element("div");
  return { element: stage, draw: ({ round }) => stage.append(timeline.rounds[round]) };
}
