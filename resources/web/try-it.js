import { element } from "./dom.js";

export function createTryIt(vocabulary, sample) {
  return element("section", { id: "try-it", class: "card" }, element("textarea", {}, sample.text));
}
