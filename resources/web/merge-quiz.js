// Predict's questions about rounds that merge, judged by the counts and scores that Python recorded.

import { inOrder } from "./chips.js";
import { element, figure, plural } from "./dom.js";

const COUNTABLE = 400; // students can count the pairs in a corpus of this many symbols
const CHOICES = 8;

export function createMergeQuiz(timeline, vocabulary, standings, passage) {
  const byRatio = Boolean(standings.scored(timeline.first - 1));
  const isCountable = timeline.passage.whole && !byRatio && passage.length <= COUNTABLE;
  const named = ({ pair }) => inOrder(pair.map((id) => vocabulary.token(id)));
  const worth = ({ count, score }) => (byRatio ? ` scores ${score}` : ` occurs ${plural(count, "time")}`);
  const obstacleOf = ({ key, length }) => (length === null ? "too rare" : timeline.obstacles[key]);
  const leaders = (round) => standings.scored(round - 1) ?? standings.counted(round - 1);

  /** Any pair that may merge and has the top count, or the top score, is right. */
  function judged(guess, round) {
    const best = leaders(round).find((each) => !obstacleOf(each));
    const obstacle = obstacleOf(guess);
    const product = ({ parts = [1, 1] }) => BigInt(parts[0]) * BigInt(parts[1]);
    const isRight = !obstacle && BigInt(guess.count) * product(best) === BigInt(best.count) * product(guess);
    function verdict() {
      if (obstacle) return ["Not quite: ", named(guess), ` is passed over: ${obstacle}. `, named(best), " wins."];
      if (!isRight) return ["Not quite: ", named(guess), `${worth(guess)}, but `, named(best), `${worth(best)}.`];
      if (guess.key === best.key) return ["Right! ", named(guess), `${worth(guess)}, and no pair beats that.`];
      return ["Right! ", named(guess), `${worth(guess)}, as does `, named(best), ", which the tie rule picks."];
    }
    return { isRight, verdict };
  }

  function hint({ count, parts }) {
    if (byRatio) return `${figure(count)} / (${parts.map(figure).join(" × ")})`;
    return isCountable ? "" : figure(count);
  }

  /** In the order of their text, since their rank would give the answer. */
  function choices(round) {
    const text = ({ pair }) => pair.map((id) => vocabulary.token(id).text).join(" ");
    return leaders(round)
      .slice(0, CHOICES)
      .sort((a, b) => (text(a) < text(b) ? -1 : 1))
      .map((each) => ({ label: [named(each), element("small", {}, hint(each))], ...judged(each, round) }));
  }

  /** A pair in the text can be judged if it leads, or if the whole corpus is here to count it in. */
  function inText(pairs, { left, right }, round) {
    const tallied = (key) => {
      return pairs.reduce((sum, each) => sum + (`${each.left.id},${each.right.id}` === key ? each.weight : 0), 0);
    };
    const [key, known] = [`${left.id},${right.id}`, leaders(round)];
    const guess = known.find((each) => each.key === key);
    if (guess) return judged(guess, round);
    if (byRatio || !timeline.passage.whole || tallied(known[0].key) !== known[0].count) return null;
    return judged({ key, pair: [left.id, right.id], count: tallied(key) }, round);
  }

  const how = isCountable ? "Count, then choose it, or click its two tokens in the text." : "Choose it from the list.";
  return { question: `Which pair wins this round? ${how}`, choices, inText };
}
