// Each file in areas/ holds the texts of one part of the board, in English and in Chinese.
import * as actors from "./areas/actors";
import * as banners from "./areas/banners";
import * as common from "./areas/common";
import * as controls from "./areas/controls";
import * as decisions from "./areas/decisions";
import * as diff from "./areas/diff";
import * as directing from "./areas/directing";
import * as forms from "./areas/forms";
import * as keyboard from "./areas/keyboard";
import * as lanes from "./areas/lanes";
import * as needs from "./areas/needs";
import * as overnight from "./areas/overnight";
import * as paste from "./areas/paste";
import * as refusals from "./areas/refusals";
import * as review from "./areas/review";
import * as settings from "./areas/settings";
import * as status from "./areas/status";

const AREAS = [
  actors,
  banners,
  common,
  controls,
  directing,
  decisions,
  diff,
  forms,
  keyboard,
  lanes,
  needs,
  overnight,
  paste,
  refusals,
  review,
  settings,
  status,
];

/** Turns the union `A | B` into the intersection `A & B`. */
type AllOf<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

export type Words = AllOf<(typeof AREAS)[number]["en"]>;

const gather = (language: "en" | "zh"): Words => Object.assign({}, ...AREAS.map((area) => area[language]));

export const words = { en: gather("en"), zh: gather("zh") };
