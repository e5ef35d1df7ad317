// Puts a page together from its story.

import { element } from "./dom.js";
import { createEncodingPlayer } from "./encoding.js";
import { createLesson, lessonLink } from "./lesson.js";
import { carryAlongLinks } from "./memory.js";
import { createPlayer } from "./player.js";
import { themeButton } from "./theme.js";
import { listenToKeys, playbackKeys } from "./transport.js";
import { createTryIt } from "./try-it.js";
import { Vocabulary } from "./vocabulary.js";

/** A run or an opened tokenizer: its rounds, or the encoding of the saved text, over Try it. */
function showRun({ timeline, sample, start, encoding }, vocabularies) {
  const rounds = createPlayer(timeline, vocabularies);
  rounds.playback.seek(start);
  const players = [rounds]; // the encoding is made when it is first shown
  const names = [timeline.stops ? "Merges" : "Train", "Encode"];
  const tabs = names.map((name, at) => element("button", { type: "button", onclick: () => turnTo(at) }, name));
  const card = element("div", { class: "card run" });
  let shown = rounds;

  function turnTo(place) {
    shown.playback.pause();
    players[place] ??= createEncodingPlayer(encoding);
    shown = players[place];
    card.replaceChildren(shown.element);
    tabs.forEach((tab, at) => tab.setAttribute("aria-pressed", at === place));
  }
  turnTo(0);
  listenToKeys(() => playbackKeys(shown.playback));
  const tryIt = createTryIt(vocabularies[timeline.vocabulary], sample, rounds.playback);
  const tools = encoding && element("div", { class: "tabs", role: "group", "aria-label": "View" }, tabs);
  return { tools, content: [card, tryIt.element] };
}

function showLesson({ lesson, course }, vocabularies) {
  const content = createLesson(lesson, vocabularies, course);
  if (!course) return { content };
  const neighbours = [
    course.previous && lessonLink(course.previous, "Previous lesson", { rel: "prev" }),
    course.next && lessonLink(course.next, "Next lesson", { rel: "next" }),
  ];
  return {
    home: element("a", { class: "home", href: "index.html", "aria-label": "All lessons" }, "‹ Lessons"),
    content: [content, element("nav", { class: "neighbours", "aria-label": "Lessons" }, neighbours)],
  };
}

const story = JSON.parse(document.getElementById("story").textContent);
const vocabularies = story.vocabularies.map((data) => new Vocabulary(data));
if (story.course) carryAlongLinks();
const { home, tools, content } = (story.lesson ? showLesson : showRun)(story, vocabularies);
const title = element("h1", { title: story.title }, story.course && `${story.course.number}. `, element("bdi", {}, story.title));
document.body.append(element("header", {}, home, title, tools, themeButton()), element("main", {}, content));
