// Staying in touch with the service, whichever of the two starts first or restarts.

/** @import { Health } from "./types.js" */
/** @import { Launcher } from "./launcher.js" */
import { setTimeout as sleep } from "node:timers/promises";
import { Refused, Service } from "./service.js";

const LOOK_AGAIN_MS = 400;
const WAIT_STEP_MS = 100;
/** The service sends a line every two seconds. */
const SILENT_SECONDS = 20;

export class Link {
  /** @type {Health} */
  health = { state: "starting", detail: "" };
  /**
   * Set only while the `hello` is open, so nothing is sent to a port that the service has left.
   * @type {Service | undefined}
   */
  #service;
  #wasGuest = false;
  #home;
  #launcher;
  #silentSeconds;

  /**
   * @param {string} home
   * @param {Launcher} [launcher]
   * @param {number} [silentSeconds]
   */
  constructor(home, launcher, silentSeconds = SILENT_SECONDS) {
    this.#home = home;
    this.#launcher = launcher;
    this.#silentSeconds = silentSeconds;
  }

  /**
   * The service, after waiting up to `patienceMs` for it to come up.
   * @param {number} patienceMs
   * @param {AbortSignal} [cancelled]
   */
  async service(patienceMs, cancelled) {
    const deadline = performance.now() + patienceMs;
    while (!this.#service && performance.now() < deadline) await sleep(WAIT_STEP_MS, undefined, { signal: cancelled });
    if (!this.#service) throw new Error(`The TODO service is not available. ${this.health.detail}`.trim());
    return this.#service;
  }

  /**
   * @param {object} hello
   * @param {AbortSignal} unloaded
   */
  async keep(hello, unloaded) {
    while (!unloaded.aborted) {
      const service = await Service.find(this.#home).catch(() => undefined);
      if (service) {
        await this.#visit(service, hello, unloaded);
      } else if (!unloaded.aborted) {
        this.#launcher?.ensure();
        if (this.#launcher?.failure) this.health = { state: "down", detail: this.#launcher.failure };
      }
      await sleep(LOOK_AGAIN_MS, undefined, { ref: false });
    }
    this.#launcher?.stop();
  }

  /**
   * Hand over DSH's address, then listen for as long as the service lives.
   * @param {Service} service
   * @param {object} hello
   * @param {AbortSignal} unloaded
   */
  async #visit(service, hello, unloaded) {
    const silence = new AbortController();
    // Ticks are counted, not time: while DSH itself is stalled or asleep it hears nothing, and that is one tick.
    let silentTicks = 0;
    const watchdog = setInterval(() => ++silentTicks > this.#silentSeconds && silence.abort(), 1000).unref();
    const greeting = { ...hello, wasGuest: this.#wasGuest };
    let detail = "";
    try {
      const heartbeats = await service.post("hello", greeting, AbortSignal.any([unloaded, silence.signal]));
      for await (const line of linesOf(heartbeats)) {
        const { role, dshUrl } = JSON.parse(line);
        silentTicks = 0;
        if (this.#launcher) this.#launcher.failure = "";
        this.health = { state: role, detail: dshUrl };
        this.#wasGuest = role === "guest";
        this.#service = service;
      }
    } catch (error) {
      if (error instanceof Refused) detail = error.message;
    }
    if (silence.signal.aborted) detail = "Its process has stopped answering.";
    clearInterval(watchdog);
    this.#service = undefined;
    this.health = { state: "down", detail };
  }
}

/** @param {import("node:stream").Readable} stream */
async function* linesOf(stream) {
  let rest = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}
