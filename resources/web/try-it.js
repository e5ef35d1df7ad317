// Try it: the reader's text in colour, and its tokens with their ids.

import { element, figure, plural, setText } from "./dom.js";
import { createEncoder } from "./encoder.js";
import { keepTypedText, typedText } from "./memory.js";
import { createStrip } from "./strip.js";
import { createTokenField } from "./token-field.js";

const LONGEST_TEXT = 10_000; // UTF-16 units; every token is an element

/** Replays the edits that Python recorded. */
function recordedAt({ recorded }, vocabulary, step) {
  const tokens = [];
  for (const change of recorded.filter((each) => each.step <= step)) {
    for (const [at, gone, added] of change.edits) tokens.splice(at, gone, ...added);
  }
  const specials = vocabulary.specials(step);
  const idsNow = new Map(vocabulary.data.specials.map(({ id }, place) => [id, specials[place].id]));
  return { ids: tokens.map(([id]) => idsNow.get(id) ?? id), spans: tokens.map(([, ...span]) => span) };
}

function facts(text, tokens) {
  const counts = [plural(tokens, "token"), plural([...text].length, "character")];
  const bytes = new TextEncoder().encode(text).length;
  return [...counts, ...(tokens ? [`${(bytes / tokens).toFixed(2)} bytes per token`] : [])].join(" · ");
}

function noteOn(text, { limitation, refused }) {
  if (limitation) {
    return `This page cannot encode new text with this tokenizer, because ${limitation}. These are the tokens that the app recorded for the saved text.`;
  }
  if (refused) {
    const code = refused.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return `No tokens are shown: this page cannot be sure to treat the character U+${code} as the app does. Remove it, or try this text in the app.`;
  }
  return text.length >= LONGEST_TEXT ? `This field holds up to ${figure(LONGEST_TEXT)} characters.` : "";
}

function lastTitle({ last, steps }) {
  return last === steps ? "Final vocabulary" : `After round ${figure(last)}`;
}

/** The page's last step until the reader first moves through the rounds, unless they have chosen. */
function createStepChoice(vocabulary, playback, following, onChange) {
  let choice = following ? "step" : null;
  let { beats, step } = playback.moment;
  const button = (value, title) => element("button", { type: "button", onclick: () => choose(value) }, title);
  const [atStep, final] = [button("step"), button("final", lastTitle(vocabulary))];

  // While the reader predicts, the tokens of later rounds would give the answers away.
  const follows = () => choice === "step" || playback.isPredicting;

  function show() {
    setText(atStep, `Follow the rounds (${plural(step, vocabulary.prunes ? "round" : "merge")})`);
    atStep.setAttribute("aria-pressed", follows());
    final.setAttribute("aria-pressed", !follows());
    final.disabled = playback.isPredicting;
  }
  function choose(value) {
    choice = value;
    show();
    onChange();
  }
  playback.addEventListener("change", () => {
    const hasMoved = playback.moving || playback.moment.beats !== beats;
    ({ beats, step } = playback.moment);
    choose(choice ?? (hasMoved ? "step" : null));
  });
  show();
  const group = { class: "when", role: "group", "aria-label": "Vocabulary" };
  return {
    element: element("div", { ...group, hidden: playback.end <= playback.start }, atStep, final),
    step: () => (follows() ? step : vocabulary.last),
  };
}

export function createTryIt(vocabulary, sample, playback, { following = false } = {}) {
  const encoder = createEncoder(vocabulary);
  const counts = element("p", { id: "try-it-counts", class: "small" });
  const note = element("p", { id: "try-it-note", class: "note" });
  const field = element("textarea", {
    rows: 1,
    dir: "auto",
    maxlength: LONGEST_TEXT,
    readonly: Boolean(encoder.limitation),
    placeholder: "Type any text to see its tokens",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    "aria-label": "Try it",
    "aria-describedby": "try-it-note try-it-counts",
    oninput: () => type(field.value),
  });
  const ownText = sample.text.slice(0, LONGEST_TEXT).replace(/[\ud800-\udbff]$/, "");
  const restore = element("button", { type: "button", class: "link", onclick: () => type(null) }, "Use the page's text");
  const key = element("p", { class: "small" }, "Under each token is its id, the number that a model reads. A dot · stands for a space.");
  const [coloured, strip] = [createTokenField(field), createStrip()];
  const when = createStepChoice(vocabulary, playback, following, update);
  let shown = {};

  function type(text) {
    keepTypedText(text);
    refresh();
    if (text === null) field.focus(); // the button has gone
  }

  /** What the reader typed stays, whichever page of a lesson is on show. */
  function refresh() {
    const typed = encoder.limitation ? null : typedText();
    if (field.value !== (typed ?? ownText)) field.value = typed ?? ownText;
    restore.hidden = !ownText || typed === null || typed === ownText;
    update();
  }

  function update() {
    const [text, step] = [field.value, when.step()];
    if (text === shown.text && step === shown.step) return;
    shown = { text, step };
    const found = encoder.limitation ? recordedAt(sample, vocabulary, step) : encoder.encode(text, step);
    const known = new Map([...new Set(found?.ids)].map((id) => [id, vocabulary.token(id, step)]));
    const tokens = found?.ids.map((id, at) => ({ ...known.get(id), span: found.spans[at] })) ?? [];
    coloured.show(text, tokens);
    strip.show(tokens);
    key.hidden = !tokens.length;
    setText(counts, found ? facts(text, tokens.length) : "");
    setText(note, noteOn(text, encoder));
  }
  refresh();

  const section = element(
    "section",
    { id: "try-it", class: "card", "aria-labelledby": "try-it-title" },
    element("header", {}, element("h2", { id: "try-it-title" }, "Try it"), when.element, restore, counts),
    coloured.element,
    note,
    strip.element,
    key,
  );
  return { element: section, refresh };
}
