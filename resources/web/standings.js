// Which bars there are at a moment, and where. Counts never glide: each is true as it is shown.

import { COUNT, MERGE, PICK } from "./playback.js";
import { ease, mix } from "./easing.js";
import { figure } from "./dom.js";

const GLIDE = [0, 0.008, 0.016, 0.024, 0.032]; // a row is the mean of its ranks this long ago

export class Standings {
  constructor(timeline, vocabulary) {
    this.timeline = timeline;
    this.vocabulary = vocabulary;
  }

  #at(step) {
    return this.timeline.standings[step + 1 - this.timeline.first];
  }

  /** The leaders by count, as { key, pair, count }. */
  counted(step) {
    const { counted } = this.#at(step);
    return Array.from({ length: counted.length / 3 }, (_, at) => {
      const pair = counted.slice(3 * at, 3 * at + 2);
      return { key: `${pair}`, pair, count: counted[3 * at + 2] };
    });
  }

  /** The leaders by WordPiece's score, if that decides. `parts` are the counts of a pair's two tokens. */
  scored(step) {
    return this.#at(step).scored?.map(([left, right, count, score, length, ...parts]) => {
      return { key: `${left},${right}`, pair: [left, right], count, score, length, parts };
    });
  }

  /** Pairs that are passed over get a third of the rows at most. */
  #fitted(leaders, rows, leastTop = 1) {
    let spare = Math.floor(rows / 3);
    const bars = leaders
      .filter(({ key }) => !this.timeline.obstacles[key] || spare-- > 0)
      .slice(0, rows)
      .map((bar) => ({ ...bar, obstacle: bar.length === null ? "too rare" : this.timeline.obstacles[bar.key] }));
    const top = Math.max(leastTop, bars.find(({ obstacle }) => !obstacle)?.count ?? 1);
    return bars.map((bar, row) => ({ length: bar.count / top, ...bar, row, opacity: 1 }));
  }

  /** With the winner, which is far down the list if it was forced, and with its ties. */
  #contest(round, rows) {
    const { count, tied, forced, score = [] } = this.timeline.rounds[round - this.timeline.first];
    const leaders = this.scored(round - 1) ?? this.counted(round - 1);
    const bars = this.#fitted(leaders, rows);
    if (!count) return bars;
    const pair = this.vocabulary.merge(round).slice(0, 2);
    if (!bars.some(({ key }) => key === `${pair}`)) {
      const length = score[1] ?? count / leaders[0].count;
      const row = bars.length - 1;
      bars[row] = { key: `${pair}`, pair, count, score: score[0], length, row, opacity: 1, isAdded: true };
    }
    let ties = forced || tied === 1 ? 0 : tied;
    return bars.map((bar) => {
      return { ...bar, wins: bar.key === `${pair}`, note: !bar.obstacle && ties-- > 0 ? "tied" : "" };
    });
  }

  #tallied({ round, progress }, rows, tally, moving) {
    const top = Math.min(tally.topInView, this.counted(round - 1)[0]?.count ?? 1);
    const rankings = GLIDE.slice(0, moving ? GLIDE.length : 1).map((ago) =>
      this.#fitted(tally.ranked(tally.passed(progress - ago)), rows, top),
    );
    const { latest } = tally.swept(tally.passed(progress));
    return rankings[0].map((bar) => {
      const ranks = rankings.map((bars) => bars.find(({ key }) => key === bar.key)?.row ?? bar.row);
      const isLatest = bar.key === `${latest?.left.id},${latest?.right.id}`;
      return { ...bar, isLatest, row: ranks.reduce((sum, rank) => sum + rank) / ranks.length };
    });
  }

  #titled(bars, step) {
    const { pairs } = this.#at(step);
    const all = pairs > 1 ? `all ${pairs} pairs` : "the only pair";
    const amount = bars.length === pairs ? all : `showing ${bars.length} of ${figure(pairs)}`;
    if (bars.some(({ score }) => score)) return { bars, title: "Pair scores", aside: "score · count" };
    return { bars, title: "Pair counts", aside: pairs ? amount : "none left" };
  }

  /** { bars, title, aside }. There is a `tally` while one is under way. */
  at(moment, rows, tally, moving) {
    const { round, through } = moment;
    if (tally) {
      const aside = this.timeline.passage.whole ? "" : "in the excerpt";
      return { bars: this.#tallied(moment, rows, tally, moving), title: "Pair counts so far", aside };
    }
    const contest = this.#contest(round, rows);
    if (through(MERGE)) {
      const next = this.#fitted(this.scored(round) ?? this.counted(round), rows);
      const share = ease(through(MERGE), 0.15, 0.85);
      return this.#titled(between(contest, next, share), share < 0.5 ? round - 1 : round);
    }
    if (through(COUNT) && this.scored(round - 1)) {
      // Count ends on the ranking that BPE would use, and Pick turns that into scores.
      const byCount = this.#fitted(this.counted(round - 1), rows);
      return this.#titled(between(byCount, contest, ease(through(PICK), 0, 0.5)), round - 1);
    }
    return this.#titled(through(PICK) ? contest : contest.map((bar) => ({ ...bar, note: "" })), round - 1);
  }
}

/** Bars that leave are gone by half way, when the numbers change and new bars come. */
function between(from, to, share) {
  const [own, others] = share < 0.5 ? [from, to] : [to, from];
  const away = Math.min(share, 1 - share);
  return own.map((bar) => {
    const other = others.find(({ key }) => key === bar.key);
    if (!other) return { ...bar, opacity: 1 - 2 * away };
    return { ...bar, row: mix(bar.row, other.row, away), length: mix(bar.length, other.length, away) };
  });
}
