import { z } from "zod";
import { VERSION } from "../../app.ts";
import { defineAction } from "./action.ts";

const session = defineAction({
  input: {},
  async run(_input, workspace) {
    const app = workspace.app();
    return { version: VERSION, timezone: app.config.timezone, instances: app.instances, tools: await app.listTools() };
  },
});

const call = defineAction({
  input: {
    tool: z.string(),
    args: z.looseObject({}),
    defaults: z.looseObject({}).optional(),
    /** For a call that someone else wrote, such as a dashboard's panel. */
    readOnly: z.boolean().optional(),
  },
  async run({ tool, args, defaults, readOnly }, workspace, abort) {
    return (await workspace.app().call(tool, args, { abort, defaults, forwards: readOnly ? 1 : 0 })).envelope;
  },
});

export const toolActions = { session, call };
