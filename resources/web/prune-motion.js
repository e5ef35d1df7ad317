// The beats of a round of pruning, and how far each of their fades has come.

export const SPLIT = 0;
export const WEIGH = 1;
export const PRUNE = 2;

/** From 0 at `start` to 1 at `end`, slow at both. */
export function ease(progress, start, end) {
  const t = Math.min(Math.max((progress - start) / (end - start), 0), 1);
  return t * t * (3 - 2 * t);
}

/** Sets CSS variables, from which prune-stage.css takes opacities, colours and offsets. */
export function setVariables(node, variables) {
  for (const [name, value] of Object.entries(variables)) node.style.setProperty(`--${name}`, value);
}

export function fades([, weigh, prune]) {
  const apart = ease(prune, 0.35, 0.9);
  return {
    weighed: ease(weigh, 0, 0.3),
    detour: ease(weigh, 0.45, 0.65),
    product: ease(weigh, 0.7, 0.9),
    cut: ease(weigh, 0.7, 1),
    doomed: ease(prune, 0, 0.25),
    gone: ease(prune, 0.2, 0.7),
    veil: ease(prune, 0.25, 0.5) - ease(prune, 0.5, 0.8),
    apart,
    fallen: ease(apart, 0, 0.45),
    risen: ease(apart, 0.2, 0.7),
  };
}
