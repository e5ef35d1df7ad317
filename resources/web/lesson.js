// A lesson: its pages one at a time, each with its words, one view and Try it.

import { chip } from "./chips.js";
import { element, setText } from "./dom.js";
import { createEncodingPlayer } from "./encoding.js";
import { prose } from "./lesson-parts.js";
import { createView } from "./lesson-views.js";
import { addressFields, markSeen, setAddress } from "./memory.js";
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

export function lessonLink({ file, title }, name, attributes) {
  const words = [element("span", {}, `${name}:`), " ", element("bdi", {}, title)];
  return element("a", { href: `${file}#page=1`, ...attributes }, words);
}

/** `course` says where the lesson stands in one, if it does. */
export function createLesson({ pages, timelines, views, samples, listings }, vocabularies, course) {
  for (const { code } of timelines) if (code) code.functions = listings[code.functions];
  const [players, figures, fields] = [[], [], new Map()]; // each is made when first shown
  let [index, answered] = [0, false];
  let [player, captioned] = [null, 0]; // the page's player, and the time that its caption speaks of

  const button = (title, onclick, more) => element("button", { type: "button", onclick, ...more }, title);
  const place = element("div", { class: "place" });
  const toCaption = button("Return to the caption", returnToCaption, { class: "link return", hidden: true });
  const back = button("Back", goBack, { title: "Back (Left)" });
  const next = button("", goOn, { class: "primary" });
  const said = element("div", { class: "words", "aria-live": "polite", "aria-atomic": "true" });
  const head = element("div", { class: "lesson-head" }, said);
  const view = element("div", { class: "lesson-view" });
  const offer = element("p", { class: "lesson-note" });
  const tryIt = element("div", { class: "lesson-try-it" });
  const turning = element("nav", { "aria-label": "Pages" }, place, toCaption, back, next);
  const card = element("section", { class: "card lesson" }, turning, head, view, offer);
  // Away from Answer, so that a double click on that cannot leave the page.
  const ending = element(
    "p",
    { class: "ending" },
    course?.next && lessonLink(course.next, "Next lesson", { class: "button primary" }),
    course && !course.next && element("a", { class: "button primary", href: "index.html" }, "See your progress"),
    button("Start again", startAgain),
  );

  function hasAnswerLeft() {
    return Boolean(pages[index].answer) && !answered;
  }

  function isOver() {
    return index === pages.length - 1 && !hasAnswerLeft();
  }

  function goTo(target) {
    turnTo(target);
    setAddress(`page=${target + 1}`, true);
  }

  function goOn() {
    if (hasAnswerLeft()) showWords(true);
    else if (!isOver()) goTo(index + 1);
  }

  function goBack() {
    if (answered) showWords(false);
    else if (index > 0) goTo(index - 1);
  }

  function startAgain() {
    goTo(0);
    next.focus();
  }

  function returnToCaption() {
    player.stopPredicting?.();
    player.chosen?.clear();
    player.playback.seek(captioned);
    next.focus();
  }

  function showWhetherAway() {
    const hasMoved = Boolean(player) && (player.playback.playing || player.playback.destination !== captioned);
    const isAway = hasMoved || player?.chosen?.get(player.playback.moment.round) > 0; // another word's lattice
    toCaption.hidden = !isAway;
    card.toggleAttribute("data-away", isAway);
  }

  function showWords(withAnswer) {
    answered = withAnswer;
    said.replaceChildren(...words(pages[index], answered), isOver() ? ending : "");
    back.setAttribute("aria-disabled", index === 0 && !answered); // `disabled` would drop the focus
    next.setAttribute("aria-disabled", isOver());
    setText(next, hasAnswerLeft() ? "Answer" : "Next");
    if (card.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }

  /** Pages of one kind share a height, so that the view stands still between them. */
  function reserveHead({ show }) {
    const alike = pages.filter((page) => page.show === show);
    const unseen = alike.map((page) => element("div", { class: "unseen" }, words(page, false)));
    for (const old of head.querySelectorAll(".unseen")) old.remove();
    head.append(...unseen);
  }

  function watched(made) {
    made.playback?.addEventListener("change", showWhetherAway);
    return made;
  }

  /** Coming from the page before, the stage plays its way to the caption's moment. */
  function showStage({ timeline, beats }, earlier) {
    players[timeline] ??= watched(createPlayer(timelines[timeline], vocabularies));
    [player, captioned] = [players[timeline], beats];
    const from = earlier ? (earlier === player ? player.playback.moment.beats : 0) : beats;
    hold(view, player.element);
    if (from < beats) player.playback.glide(Math.max(from, beats - 3), beats);
    else player.playback.seek(beats);
  }

  function showFigure(page) {
    const data = views[page.view];
    figures[page.view] ??= watched(data.kind === "encoding" ? createEncodingPlayer(data) : { element: createView(data) });
    const figure = figures[page.view];
    [player, captioned] = [figure.playback ? figure : null, figure.playback?.end];
    hold(view, figure.element);
    figure.playback?.seek(captioned);
  }

  function showTryIt({ vocabulary, sample, timeline, step }) {
    const key = [vocabulary, sample, timeline, step].join();
    if (!fields.has(key)) {
      const followed = players[timeline]?.playback ?? new Playback({ first: step + 1, last: step });
      fields.set(key, createTryIt(vocabularies[vocabulary], samples[sample], followed, { following: true }));
    }
    fields.get(key).refresh();
    hold(tryIt, fields.get(key).element);
  }

  function turnTo(target) {
    const [before, page] = [pages[index], pages[target]];
    const goesOn = target === index + 1 && "timeline" in before && before.vocabulary === page.vocabulary;
    index = target;
    player?.stopPredicting?.();
    player?.chosen?.clear();
    if ("code" in before) player?.showCode(false);
    player?.playback.pause(); // or it would play on unseen
    place.replaceChildren(progress(index, pages.length));
    reserveHead(page);
    showWords(false);
    if ("timeline" in page) showStage(page, goesOn && player);
    else showFigure(page);
    if ("code" in page) player?.showCode(true, page.code);
    pointOut(page.focus);
    showWhetherAway();
    setText(offer, page.offer ?? "");
    showTryIt(page);
    if (course) markSeen(course.name, index + 1);
  }

  /** An address that names no page of this lesson is put right. */
  function followAddress() {
    const wanted = Number.parseInt(addressFields().get("page"), 10) || 1;
    turnTo(Math.min(Math.max(wanted, 1), pages.length) - 1);
    setAddress(`page=${index + 1}`, false);
  }

  // The view takes what the caption leaves of the screen.
  new ResizeObserver(() => {
    requestAnimationFrame(() => card.style.setProperty("--above", `${view.getBoundingClientRect().top + scrollY}px`));
  }).observe(head);
  const turningKeys = { ArrowRight: goOn, PageDown: goOn, ArrowLeft: goBack, PageUp: goBack };
  listenToKeys(() => ({ ...(player && playbackKeys(player.playback)), ...turningKeys }));
  addEventListener("hashchange", followAddress);
  followAddress();
  return [card, tryIt];
}
