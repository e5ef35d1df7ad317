// The Count beat as a real tally: at any moment, the counts of the pairs that have been swept.
// The sweep passes the pairs in view, then the rest of the page's text.

const [SWEEP_START, SWEEP_END] = [0.12, 0.93]; // of the beat
const VIEW_SHARE = 0.6; // of the sweep, where there is a rest

export class Tally {
  /** `leaders` are the final ones, whose order settles equal counts. */
  constructor(pairs, [low, high], leaders) {
    const ahead = pairs.filter(({ right }) => right.place >= low);
    this.pairs = [...ahead, ...pairs.slice(0, pairs.length - ahead.length)];
    this.keys = this.pairs.map(({ left, right }) => `${left.id},${right.id}`);
    this.inView = ahead.filter(({ right }) => right.place < high).length;
    this.low = low;
    this.ranks = new Map(leaders.map(({ key }, rank) => [key, rank]));
    this.topInView = this.ranked(this.inView)[0]?.count ?? 1;
  }

  static isDone(progress) {
    return progress >= SWEEP_END;
  }

  /** How many pairs have been counted. Slowly at first, so that the eye can follow a few. */
  passed(progress) {
    const share = Math.max(0, (progress - SWEEP_START) / (SWEEP_END - SWEEP_START));
    const rest = this.pairs.length - this.inView;
    const viewShare = rest ? VIEW_SHARE : 1;
    if (share <= viewShare) return Math.ceil(this.inView * (share / viewShare) ** 1.8);
    return this.inView + Math.floor((rest * (share - viewShare)) / (1 - viewShare));
  }

  /** The pair that was counted last, while that is in view, and which places have been reached. */
  swept(passed) {
    if (passed > this.inView) return { latest: null, includes: () => true };
    const latest = this.pairs[passed - 1];
    return { latest, includes: (place) => place >= this.low && place < (latest?.right.end ?? 0) };
  }

  /** As { key, pair, count }, the highest first. */
  ranked(passed) {
    const counts = new Map();
    for (let at = 0; at < passed; at++) {
      const [{ left, right, weight }, key] = [this.pairs[at], this.keys[at]];
      if (!counts.has(key)) counts.set(key, { key, pair: [left.id, right.id], count: 0 });
      counts.get(key).count += weight;
    }
    const rank = ({ key }) => this.ranks.get(key) ?? this.ranks.size;
    return [...counts.values()].sort((a, b) => b.count - a.count || rank(a) - rank(b));
  }
}
