import { computed, effect, signal } from "@preact/signals";
import { context } from "./host";
import { stored } from "./stored";

export type Language = "en" | "zh";

export const chosenLanguage = stored<Language | "">("language", "");
export const chosenTheme = stored<"light" | "dark" | "">("theme", "");

function askBrowser(): Language {
  return navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith("zh") ? "zh" : "en";
}

const browserLanguage = signal(askBrowser());

/** Inside DSH, DSH decides. Otherwise the user does, and failing that the browser. */
export const language = computed<Language>(() =>
  (context.value?.locale || chosenLanguage.value || browserLanguage.value) === "zh" ? "zh" : "en",
);

export function applyAppearance() {
  addEventListener("languagechange", () => {
    browserLanguage.value = askBrowser();
  });
  effect(() => {
    document.documentElement.lang = language.value === "zh" ? "zh-CN" : "en";
    document.documentElement.dataset.theme = context.value?.theme || chosenTheme.value || "system";
  });
}
