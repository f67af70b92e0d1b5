// The MCP server's platform module, with the smaller of its two JSON Schema validators. Ajv is 200 kB to load
// at every start, and only elicitation and schemas registered with the SDK would use it.
export { default as process } from "node:process";
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
