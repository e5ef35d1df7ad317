// The button that switches between light and dark.

import { element } from "./dom.js";
import { remember, remembered } from "./memory.js";

/** The reader's choice comes first, then the page's own theme, then the system's. */
export function themeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const button = element("button", { type: "button", class: "link" });

  function show() {
    const { theme } = remembered();
    if (theme) root.dataset.theme = theme;
    button.textContent = isDark() ? "Light theme" : "Dark theme";
  }
  button.addEventListener("click", () => {
    remember({ theme: isDark() ? "light" : "dark" });
    show();
  });
  system.addEventListener("change", show);
  addEventListener("pageshow", show); // Back may bring the page back as it was left
  show();
  return button;
}
