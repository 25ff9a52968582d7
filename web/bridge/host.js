// The half of the plugin that runs in DSH's process. It relays between DSH and the service, and decides nothing.

/** @import { Config, Host, Manifest } from "./types.js" */
import { readFileSync } from "node:fs";
import { addCommands } from "./commands.js";
import { Launcher } from "./launcher.js";
import { Link } from "./link.js";
import { addRoutes } from "./routes.js";
import { addTool } from "./tool.js";

export const name = "dsh-queue-bridge";

/** Among the sections on DSH's own tools, which run from 1000 to 3100. */
const PROMPT_ORDER = 2900;

/**
 * Nothing here waits for the service, so DSH boots whatever state that is in.
 * @param {Host} ctx
 * @param {Config} config
 */
export function apply(ctx, { home, command, silentSeconds, longestRestartSeconds }) {
  /** @type {Manifest} */
  const { tool, prompt } = JSON.parse(readFileSync(new URL("manifest.json", import.meta.url), "utf8"));
  const link = new Link(home, command && new Launcher(home, command, longestRestartSeconds), silentSeconds);

  ctx.inject(["tools"], (ctx) => addTool(ctx, link, tool));
  ctx.inject(["systemPrompt"], (ctx) => {
    ctx.effect(() => ctx.systemPrompt.section({ name, order: PROMPT_ORDER, text: prompt, interpolate: false }));
  });
  ctx.inject(["webServer", "connection", "sessionController", "llm"], addCommands);
  ctx.inject(["webServer", "connection"], (ctx) => {
    addRoutes(ctx, link);
    ctx.effect(() => {
      const unloaded = new AbortController();
      greeting(ctx)
        .then((hello) => link.keep({ ...hello, embedded: !command }, unloaded.signal))
        .catch((error) => console.error(`${name}:`, error));
      return () => unloaded.abort();
    });
  });
}

/** @param {Host} ctx */
async function greeting(ctx) {
  // Until everything has loaded, DSH listens but cannot yet take a session.
  await ctx.get("loader")?.await();
  const origin = ctx.webServer.getOrigin?.() ?? `http://127.0.0.1:${ctx.webServer.port}`;
  return {
    url: ctx.connection.authenticatedUrl(origin),
    publicUrl: ctx.get("webApp")?.getAdvertisedUrl(),
    pid: process.pid,
  };
}
