// The model's tool. The service says what to ask the user, checks the arguments and words the answer.

/** @import { Host, Manifest, ToolCall } from "./types.js" */
/** @import { Link } from "./link.js" */
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Refused } from "./service.js";

/** Long enough for the service to restart. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 500;

/**
 * @param {Host} ctx
 * @param {Link} link
 * @param {Manifest["tool"]} tool
 */
export function addTool(ctx, link, tool) {
  /**
   * Calls that were put to the user, as they were then. DSH runs such a call only if the user allows it.
   * @type {WeakMap<ToolCall, object>}
   */
  const asked = new WeakMap();

  ctx.on("tools/pre-execute", async (call, next) => {
    const verdict = await next();
    // Another plugin's refusal stands.
    if (call.name !== tool.name || (verdict.kind !== "allow" && verdict.kind !== "ask")) return verdict;
    const facts = factsOf(ctx, call);
    const { ask } = /** @type {{ ask?: { en: string, zh: string } }} */ (await relay(link, "gate", facts, call.signal));
    if (!ask) return verdict;
    asked.set(call, facts);
    return { kind: "ask", reason: ask.en, displayReason: ask };
  });

  ctx.effect(() =>
    ctx.tools.register({
      ...tool,
      async execute(_, call) {
        const facts = { ...(asked.get(call) ?? factsOf(ctx, call)), approved: asked.has(call) };
        const { message } = /** @type {{ message: string }} */ (await relay(link, "tool", facts, call.signal));
        return { message };
      },
      output: {
        schema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] },
        render: (_, { message }) => [{ type: "text", text: message }],
      },
    }),
  );
}

/**
 * @param {Host} ctx
 * @param {ToolCall} call
 */
function factsOf(ctx, { arguments: args, callId, agent }) {
  if (!agent) return { arguments: args, callId };
  const { id, session } = agent;
  return {
    arguments: args,
    callId,
    sessionId: id,
    directory: ctx.get("workingDirectory")?.get(session) ?? session.header.cwd,
    subagent: session.header.origin === "subagent",
    canAsk: ctx.get("approval")?.effectivePolicy?.(session) !== "never",
  };
}

/**
 * A call whose answer was lost is sent once more. The service knows it by its call id, and does not repeat it.
 * @param {Link} link
 * @param {"gate" | "tool"} route
 * @param {object} facts
 * @param {AbortSignal} signal
 */
async function relay(link, route, facts, signal) {
  const send = async (/** @type {import("./service.js").Service} */ to) => json(await to.post(route, facts, signal));
  return send(await link.service(PATIENCE_MS, signal)).catch(async (error) => {
    if (error instanceof Refused) throw error;
    await sleep(RETRY_MS, undefined, { signal });
    return send(await link.service(PATIENCE_MS, signal));
  });
}
