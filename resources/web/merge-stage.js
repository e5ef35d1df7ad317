import { element } from "./dom.js";

export function createMergeStage(timeline) {
  const stage = element("div");
  return { element: stage, draw: ({ round, beat }) => stage.append(timeline.rounds[round][beat]) };
}
