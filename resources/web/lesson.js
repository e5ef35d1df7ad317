import { element } from "./dom.js";

export function createLesson(lesson) {
  return element("div", {}, lesson.title);
}
