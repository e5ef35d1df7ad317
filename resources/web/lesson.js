// A lesson: its pages one at a time, each with its words, one view and Try it.

import { chip } from "./chips.js";
import { element, setText } from "./dom.js";
import { prose } from "./lesson-parts.js";
import { createView } from "./lesson-views.js";
import { Playback } from "./playback.js";
import { createPlayer } from "./player.js";
import { listenToKeys, playbackKeys } from "./transport.js";
import { createTryIt } from "./try-it.js";
import { pointOut } from "./worked.js";

const MOST_DOTS = 12;

function caption(parts, attributes) {
  const shown = parts.map((part) => {
    if (typeof part === "string") return prose(part);
    return element("span", { class: "chips" }, part.map((token) => chip(token)));
  });
  return element("p", { dir: "auto", ...attributes }, shown);
}

function words(page, answered) {
  return [
    page.heading && element("h2", { dir: "auto" }, prose(page.heading)),
    caption(page.caption, { class: answered ? "asked" : null }),
    answered && caption(page.answer, { class: "answer" }),
  ].filter(Boolean);
}

function progress(index, count) {
  const name = `Page ${index + 1} of ${count}`;
  if (count > MOST_DOTS) return element("span", { class: "small" }, name);
  const dots = Array.from({ length: count }, (_, at) => element("i", { "data-on": at <= index }));
  return element("span", { class: "dots", role: "img", "aria-label": name }, dots);
}

/** Leaves a child in place, so that it keeps its focus and its motion. */
function hold(parent, child) {
  if (parent.firstChild !== child) parent.replaceChildren(child);
}

export function createLesson({ pages, timelines, views, samples }, vocabularies) {
  const [players, figures, fields] = [[], [], new Map()]; // each is made when first shown
  let [index, answered, playback] = [0, false, null];

  const place = element("div", { class: "place" });
  const back = element("button", { type: "button", title: "Back (Left)", onclick: goBack }, "Back");
  const next = element("button", { type: "button", class: "primary" });
  next.addEventListener("click", () => (isOver() ? turnTo(0) : goOn()));
  const said = element("div", { class: "words", "aria-live": "polite", "aria-atomic": "true" });
  const head = element("div", { class: "lesson-head" }, said);
  const view = element("div", { class: "lesson-view" });
  const offer = element("p", { class: "lesson-note" });
  const tryIt = element("div", { class: "lesson-try-it" });
  const turning = element("nav", { "aria-label": "Pages" }, place, back, next);
  const card = element("section", { class: "card lesson" }, turning, head, view, offer);

  function hasAnswerLeft() {
    return Boolean(pages[index].answer) && !answered;
  }

  function isOver() {
    return index === pages.length - 1 && !hasAnswerLeft();
  }

  function goOn() {
    if (hasAnswerLeft()) showWords(true);
    else if (!isOver()) turnTo(index + 1);
  }

  function goBack() {
    if (answered) showWords(false);
    else if (index > 0) turnTo(index - 1);
  }

  function showWords(withAnswer) {
    answered = withAnswer;
    said.replaceChildren(...words(pages[index], answered));
    back.setAttribute("aria-disabled", index === 0 && !answered); // `disabled` would drop the focus
    setText(next, hasAnswerLeft() ? "Answer" : isOver() ? "Start again" : "Next");
    if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
  }

  /** Pages of one kind share a height, so that the view stands still between them. */
  function reserveHead({ show }) {
    const alike = pages.filter((page) => page.show === show);
    const unseen = alike.map((page) => element("div", { class: "unseen" }, words(page, false)));
    for (const old of head.querySelectorAll(".unseen")) old.remove();
    head.append(...unseen);
  }

  function showStage({ timeline, beats }, goesOn) {
    players[timeline] ??= createPlayer(timelines[timeline], vocabularies);
    const player = players[timeline];
    const from = goesOn ? (playback === player.playback ? playback.moment.beats : 0) : beats;
    hold(view, player.element);
    playback = player.playback;
    if (from < beats) playback.glide(Math.max(from, beats - 3), beats);
    else playback.seek(beats);
  }

  function showTryIt({ vocabulary, sample, timeline, step }) {
    const key = [vocabulary, sample, timeline, step].join();
    if (!fields.has(key)) {
      const followed = playback ?? new Playback({ first: step + 1, last: step });
      const options = { following: true };
      fields.set(key, createTryIt(vocabularies[vocabulary], samples[sample], followed, options));
    }
    hold(tryIt, fields.get(key));
  }

  function turnTo(target) {
    const [before, page] = [pages[index], pages[target]];
    const goesOn = target === index + 1 && playback && before.vocabulary === page.vocabulary;
    index = target;
    playback?.seek(playback.moment.beats); // or it would play on unseen
    place.replaceChildren(progress(index, pages.length));
    reserveHead(page);
    showWords(false);
    if (page.show === "stage") showStage(page, goesOn);
    else {
      playback = null;
      figures[page.view] ??= createView(views[page.view]);
      hold(view, figures[page.view]);
    }
    pointOut(page.focus);
    setText(offer, page.offer ?? "");
    showTryIt(page);
  }

  const turningKeys = { ArrowRight: goOn, PageDown: goOn, ArrowLeft: goBack, PageUp: goBack };
  listenToKeys(() => ({ ...(playback && playbackKeys(playback)), ...turningKeys }));
  turnTo(0);
  return [card, tryIt];
}
