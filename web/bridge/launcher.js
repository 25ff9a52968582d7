// Starting the service when none is running, and again, with back-off, when it dies.

import { spawn } from "node:child_process";
import { closeSync, fstatSync, mkdirSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_SECONDS = 30;
/** A service that lived this long was healthy, and its death starts the back-off afresh. */
const HEALTHY_MS = 60_000;
const LOG_BYTES = 10 * 2 ** 20;
const LAST_WORDS_BYTES = 8000;
const LAST_WORDS_LINES = 3;

export class Launcher {
  /** Why the service that was last started is gone. */
  failure = "";
  #log;
  #home;
  #command;
  #longestDelay;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  #delay = FIRST_DELAY_MS;
  #notBefore = 0;

  /**
   * @param {string} home
   * @param {[string, ...string[]]} command
   * @param {number} [longestDelaySeconds]
   */
  constructor(home, command, longestDelaySeconds = LONGEST_DELAY_SECONDS) {
    this.#home = home;
    this.#log = join(home, "bridge-service.log");
    this.#command = command;
    this.#longestDelay = 1000 * longestDelaySeconds;
  }

  /** Start the service, unless one is on its way or the last one died too recently. */
  ensure() {
    if (this.#child || performance.now() < this.#notBefore) return;
    const startedAt = performance.now();
    this.#run()
      .catch((error) => `Could not run ${this.#command[0]}: ${error.message}`)
      .then((failure) => {
        const now = performance.now();
        if (now - startedAt > HEALTHY_MS) this.#delay = FIRST_DELAY_MS;
        this.#notBefore = now + this.#delay;
        this.#delay = Math.min(2 * this.#delay, this.#longestDelay);
        this.#child = undefined;
        this.failure = failure;
      });
  }

  /** The service exits at the end of its input, so it also goes when DSH is killed outright. */
  stop() {
    this.#child?.stdin?.destroy();
  }

  /** @returns {Promise<string>} how it ended */
  async #run() {
    const log = this.#openLog();
    try {
      const logStart = fstatSync(log).size;
      const [program, ...args] = this.#command;
      // Its standard output holds the board's address with the token, and so is not kept.
      // It gets DSH's whole environment: the service itself decides which secrets a check command may see.
      const child = spawn(program, args, { stdio: ["pipe", "ignore", log], windowsHide: true });
      this.#child = child;
      /** @type {string} */
      const ending = await new Promise((resolve, reject) => {
        child.on("error", reject).on("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
      });
      return `${lastWords(log, logStart)}\n(${ending}; see ${this.#log})`.trim();
    } finally {
      closeSync(log);
    }
  }

  #openLog() {
    mkdirSync(this.#home, { recursive: true, mode: 0o700 });
    const size = statSync(this.#log, { throwIfNoEntry: false })?.size ?? 0;
    if (size > LOG_BYTES) renameSync(this.#log, `${this.#log}.old`);
    return openSync(this.#log, "a+", 0o600);
  }
}

/**
 * The end of the log, without the indented frames of a traceback.
 * @param {number} log
 * @param {number} start
 */
function lastWords(log, start) {
  const tail = Buffer.alloc(LAST_WORDS_BYTES);
  const length = readSync(log, tail, { position: Math.max(start, fstatSync(log).size - tail.length) });
  const lines = tail.toString("utf8", 0, length).match(/^\S.*/gm) ?? [];
  return lines.slice(-LAST_WORDS_LINES).join("\n");
}
