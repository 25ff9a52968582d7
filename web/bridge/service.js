// Finding the service through its home folder, and sending it requests.

/** @import { IncomingMessage, RequestOptions, OutgoingHttpHeaders } from "node:http" */
import { createHmac, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const PROOF_MS = 5000;
const PROOF_BYTES = 1000;

export class Service {
  #url;
  #token;

  /**
   * @param {string} url
   * @param {string} token
   */
  constructor(url, token) {
    this.#url = url;
    this.#token = token;
  }

  /**
   * A service that was killed leaves its address behind, and by now the port may be anyone's. So whatever answers
   * there must show that it knows the token before it is sent the token, or DSH's own.
   * @param {string} home
   * @returns {Promise<Service>} rejects unless the service is running
   */
  static async find(home) {
    const { url, pid } = JSON.parse(await readFile(join(home, "service.json"), "utf8"));
    const token = (await readFile(join(home, "token"), "utf8")).trim();
    const nonce = randomUUID();
    const options = { path: `/bridge/proof?nonce=${nonce}`, agent: false, signal: AbortSignal.timeout(PROOF_MS) };
    const answer = await answerTo(request(url, options).end());
    try {
      const brief = Number(answer.headers["content-length"]) <= PROOF_BYTES;
      const { proof } = brief ? /** @type {{ proof?: string }} */ (await json(answer)) : {};
      if (proof === createHmac("sha256", token).update(`bridge-proof:${pid}:${nonce}`).digest("hex")) {
        return new Service(url, token);
      }
      throw new Error(`${url} is not the TODO service`);
    } finally {
      answer.destroy();
    }
  }

  /**
   * `agent: false` also keeps the request away from any proxy that DSH has set up for the process.
   * @param {RequestOptions & { headers: OutgoingHttpHeaders }} options
   */
  request(options) {
    const headers = { ...options.headers, authorization: `Bearer ${this.#token}` };
    return request(this.#url, { ...options, headers, agent: false });
  }

  /**
   * @param {"hello" | "gate" | "tool"} route
   * @param {object} body
   * @param {AbortSignal} signal
   */
  async post(route, body, signal) {
    const headers = { "content-type": "application/json" };
    const sent = this.request({ method: "POST", path: `/bridge/${route}`, headers, signal });
    const answer = await answerTo(sent.end(JSON.stringify(body)));
    if (answer.statusCode === 200) return answer;
    const { error } = /** @type {{ error?: string }} */ (await json(answer).catch(() => ({})));
    throw new Refused(`The TODO service answered ${answer.statusCode}: ${error ?? answer.statusMessage}`);
  }
}

/** The service was reached, and said no. */
export class Refused extends Error {}

/**
 * The error listener stays on for good: an error event that nobody hears would end DSH.
 * @param {import("node:http").ClientRequest} sent
 * @returns {Promise<IncomingMessage>}
 */
export function answerTo(sent) {
  return new Promise((resolve, reject) => sent.on("response", resolve).on("error", reject));
}
