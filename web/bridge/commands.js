// What the service can ask of the bridge. Each command is a route on DSH's own port, behind DSH's login, and is called
// and answered like one of DSH's own endpoints.

/** @import { Host, Selection } from "./types.js" */
import { json } from "node:stream/consumers";
import { addFencedRoute, sendJson } from "./routes.js";

const PREFIX = "/api/dsh-queue-bridge";

/** @param {Host} ctx */
export function addCommands(ctx) {
  /** @type {Record<string, (args: never) => unknown>} */
  const commands = {
    // `agents` is internal to DSH, so a later version may not have it.
    abilities: () => ({ selectModel: Boolean(ctx.sessionController.agents?.selectForNextRequest) }),
    selectModel: (args) => selectModel(ctx, args),
  };
  for (const [name, command] of Object.entries(commands)) {
    addFencedRoute(ctx, "exact", `${PREFIX}/${name}`, async (request, response) => {
      try {
        const { payload } = /** @type {{ payload: { args: never } }} */ (await json(request));
        sendJson(response, 200, { result: { ok: true, value: await command(payload.args) } });
      } catch (cause) {
        const { code = "bridge", message } = /** @type {Error & { code?: string }} */ (cause);
        sendJson(response, 200, { result: { ok: false, error: { code, message } } });
      }
    });
  }
}

/**
 * Sets the model of one session, and leaves the user's default alone.
 * @param {Host} ctx
 * @param {{ sessionId: string, selection: Selection }} args
 */
async function selectModel({ sessionController, llm }, { sessionId, selection }) {
  const found = await sessionController.resolveAgent(sessionId);
  if ("error" in found) throw found.error;
  const { provider, model, reasoningEffort } = await llm.resolveCallConfig(selection);
  const resolved = { provider, model, ...(reasoningEffort && { reasoningEffort }) };
  if (!sessionController.agents?.selectForNextRequest) throw new Error("this DSH cannot set one session's model");
  sessionController.agents.selectForNextRequest(found.agent, resolved);
  return resolved;
}
