// The arithmetic of motion.

/** From 0 to 1 while `progress` goes from `start` to `end`, gently at both ends. */
export function ease(progress, start, end) {
  const share = Math.min(Math.max((progress - start) / (end - start), 0), 1);
  return share * share * (3 - 2 * share);
}

export function mix(from, to, share) {
  return from + (to - from) * share;
}
