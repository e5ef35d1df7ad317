// The index of a course. web/course.py wrote its list, and this adds the reader's progress.

import { element, plural, setText } from "./dom.js";
import { carryAlongLinks, forgetCourse, remembered } from "./memory.js";
import { themeButton } from "./theme.js";

const links = [...document.querySelectorAll("a[data-lesson]")];
const [summary, bar] = [element("p", { role: "status" }), element("progress", { max: links.length, "aria-label": "Lessons done" })];
const onward = element("a", { class: "button primary" });
const forget = element("button", { type: "button", class: "link", onclick: startAfresh }, "Forget my progress");

/** Marks how far the reader is in a lesson, and points its link at the first page not seen. */
function showLesson(link, seen) {
  const [name, count] = [link.dataset.lesson, Number(link.dataset.pages)];
  const unseen = Array.from({ length: count }, (_, at) => at + 1).filter((page) => !seen.has(`${name} ${page}`));
  const state = unseen.length === count ? "new" : unseen.length ? "begun" : "done";
  const notes = { new: plural(count, "page"), begun: `${count - unseen.length} of ${count} pages`, done: "✓ Done" };
  link.dataset.state = state;
  link.setAttribute("href", `${encodeURIComponent(name)}.html#page=${unseen[0] ?? 1}`);
  setText(link.querySelector(".small"), notes[state]);
}

function show() {
  const { seen } = remembered();
  for (const link of links) showLesson(link, new Set(seen));
  const open = links.filter((link) => link.dataset.state !== "done");
  // Onward from the lesson that was last read, and then from the top.
  const latest = links.findIndex((link) => seen.at(-1)?.startsWith(`${link.dataset.lesson} `));
  const next = open.find((link) => links.indexOf(link) >= latest) ?? open[0];
  bar.value = links.length - open.length;
  setText(summary, `${bar.value} of ${plural(links.length, "lesson")} done`);
  [forget.hidden, onward.hidden] = [!seen.length, !next];
  if (!next) return;
  onward.setAttribute("href", next.getAttribute("href"));
  setText(onward, seen.length ? "Continue" : "Start the course");
}

function startAfresh() {
  forgetCourse();
  show();
  onward.focus();
}

carryAlongLinks();
document.querySelector("body > header").append(themeButton());
document.querySelector(".welcome").append(element("div", { class: "standing" }, onward, bar, summary, forget));
addEventListener("pageshow", show);
addEventListener("storage", show);
show();
