// Where on the timeline the reader is. Time is counted in beats, three to a round.

export const COUNT = 0;
export const PICK = 1;
export const MERGE = 2;
const BEAT_SECONDS = 1.2;
const BEAT_LENGTHS = [2, 1, 1]; // a tally takes time to follow
const FASTEST_ANIMATED = 10; // beats a second; faster ones would only flicker
const LONGEST_FRAME = 0.25; // seconds, so that a tab in the background does not run ahead

/** In beats a second. */
export const SPEEDS = new Map([
  ...[0.25, 0.5, 1, 2, 4, 8].map((factor) => [`${factor}×`, factor / BEAT_SECONDS]),
  ...[10, 100].map((rounds) => [`${rounds} rounds/s`, 3 * rounds]),
]);

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** A whole number of beats is the end of a beat, except at the `start`. */
export function momentAt(beats, start = 0) {
  const index = Math.max(start, Math.ceil(beats) - 1);
  const [beat, progress] = [index % 3, beats - index];
  return {
    beats,
    round: Math.floor(index / 3) + 1,
    step: Math.floor(beats / 3), // how many rounds are complete
    beat,
    progress,
    /** How far a beat has come: 0 before it, 1 after it. */
    through: (other) => (other === beat ? progress : Number(other < beat)),
  };
}

/** Dispatches "change", and "blocked" when the reader presses on at the gate. */
export class Playback extends EventTarget {
  playing = false;
  speed = "1×";
  /** Gives the furthest time, up to this one, that may be shown. */
  gate = (beats) => beats;
  isPredicting = false;
  #beats;
  #goal = null;
  #frame = 0;

  /** An import has `stops`, the only rounds that act on its text, and nothing to count. */
  constructor({ first, last, stops }) {
    super();
    [this.start, this.end, this.stops] = [3 * (first - 1), 3 * last, stops];
    this.#beats = this.start;
  }

  get moving() {
    return this.playing || this.#goal !== null;
  }

  /** Where a glide will end, or else the time now. */
  get destination() {
    return this.#goal ?? this.#beats;
  }

  get moment() {
    if (this.playing && SPEEDS.get(this.speed) > FASTEST_ANIMATED) {
      return momentAt(3 * Math.floor(this.#beats / 3), this.start);
    }
    return momentAt(reducedMotion.matches ? Math.ceil(this.#beats) : this.#beats, this.start);
  }

  seek(beats) {
    this.#move(beats, null, false);
  }

  pause() {
    this.seek(this.moment.beats);
  }

  /** Plays from one time to another. */
  glide(from, to) {
    if (reducedMotion.matches) this.seek(to);
    else this.#move(from, Math.min(to, this.end), false);
  }

  /** A tally can stand still at any point. Pick and Merge fade, and so must end. */
  toggle() {
    const { beats, beat } = this.moment;
    if (this.#isBlocked()) return;
    if (!this.playing) this.#move(beats >= this.end ? this.start : beats, null, true);
    else if (beat === COUNT) this.seek(beats);
    else this.glide(beats, Math.ceil(beats));
  }

  nextBeat() {
    if (this.#isBlocked()) return;
    const from = this.#onward(this.#goal ?? this.#beats); // a second press skips ahead
    this.glide(from, Math.floor(from) + 1);
  }

  previousBeat() {
    let beats = Math.ceil(this.#beats) - 1;
    if (this.stops && beats % 3 === PICK) beats -= 1;
    this.seek(beats % 3 ? beats : this.#previousEnd(beats));
  }

  nextRound() {
    if (this.#isBlocked()) return;
    this.seek(3 * Math.floor(this.#onward(3 * Math.floor(this.#beats / 3)) / 3) + 3);
  }

  previousRound() {
    this.seek(this.#previousEnd(3 * (Math.ceil(this.#beats / 3) - 1)));
  }

  setSpeed(speed) {
    this.speed = speed;
    this.dispatchEvent(new Event("change"));
  }

  changeSpeed(by) {
    const names = [...SPEEDS.keys()];
    this.setSpeed(names[names.indexOf(this.speed) + by] ?? this.speed);
  }

  #isBlocked() {
    const isBlocked = this.gate(Math.min(Math.floor(this.#beats) + 1, this.end)) === this.#beats && this.#beats < this.end;
    if (isBlocked) this.dispatchEvent(new Event("blocked"));
    return isBlocked;
  }

  /** Between two rounds, where the next begins to play. */
  #onward(beats) {
    if (!this.stops || beats % 3) return beats;
    const round = this.stops.find((stop) => stop > beats / 3);
    return round ? 3 * (round - 1) + PICK : this.end;
  }

  #previousEnd(beats) {
    return this.stops ? 3 * (this.stops.findLast((stop) => 3 * stop <= beats) ?? 0) : beats;
  }

  #move(beats, goal, playing) {
    const wanted = Math.min(Math.max(beats, this.start), this.end);
    this.#beats = this.gate(wanted);
    const isOver = this.#beats < wanted || this.#beats >= (goal ?? this.end);
    [this.#goal, this.playing] = isOver ? [null, false] : [goal, playing];
    cancelAnimationFrame(this.#frame);
    if (this.moving) {
      const then = performance.now();
      this.#frame = requestAnimationFrame(() => this.#advance((performance.now() - then) / 1000));
    }
    this.dispatchEvent(new Event("change"));
  }

  #advance(seconds) {
    const chosen = SPEEDS.get(this.speed);
    const rate = this.playing ? chosen : Math.max(chosen, 1.2);
    let [beats, time] = [this.#beats, Math.min(seconds, LONGEST_FRAME) * rate];
    while (time > 0 && beats < this.end && this.gate(beats) === beats) {
      beats = this.#onward(beats);
      const length = rate > FASTEST_ANIMATED ? 1 : BEAT_LENGTHS[Math.floor(beats) % 3];
      const left = (Math.floor(beats) + 1 - beats) * length;
      beats = time >= left ? Math.floor(beats) + 1 : beats + time / length;
      time -= left;
    }
    this.#move(Math.min(beats, this.#goal ?? beats), this.#goal, this.playing);
  }
}
