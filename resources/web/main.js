// Puts a page together from its story.

import { element } from "./dom.js";
import { createLesson } from "./lesson.js";
import { createPlayer } from "./player.js";
import { listenToKeys, playbackKeys } from "./transport.js";
import { createTryIt } from "./try-it.js";
import { Vocabulary } from "./vocabulary.js";

function themeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const button = element("button", { type: "button", class: "link" });
  const name = () => (button.textContent = isDark() ? "Light theme" : "Dark theme");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    name();
  });
  system.addEventListener("change", name);
  name();
  return button;
}

function timelineAndTryIt({ timeline, sample, start }, vocabularies) {
  const player = createPlayer(timeline, vocabularies);
  player.element.classList.add("card");
  player.playback.seek(start);
  const keys = playbackKeys(player.playback);
  listenToKeys(() => keys);
  return [player.element, createTryIt(vocabularies[timeline.vocabulary], sample, player.playback)];
}

const story = JSON.parse(document.getElementById("story").textContent);
const vocabularies = story.vocabularies.map((data) => new Vocabulary(data));
const content = story.lesson
  ? createLesson(story.lesson, vocabularies)
  : timelineAndTryIt(story, vocabularies);
document.body.append(
  element("header", {}, element("h1", { dir: "auto" }, story.title), themeButton()),
  element("main", {}, content),
);
