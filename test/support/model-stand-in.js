// OpenAI's Chat Completions and Anthropic's Messages on one loopback port, with the replies that their references give.
import { listen } from "./http.js";

export const MODEL_KEY = "standin-7Qw3rty9key";
const ANTHROPIC_ERRORS = { 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error" };

const openai = {
  isSignedIn: ({ authorization }) => authorization === `Bearer ${MODEL_KEY}`,
  ask: ({ messages, tools }) => ({
    system: messages.find(({ role }) => role === "system")?.content,
    messages: messages.filter(({ role }) => role !== "system"),
    tools: tools?.map((tool) => tool.function.name),
  }),
  error: (_status, message) => ({ error: { message, type: "invalid_request_error", param: null, code: null } }),
  reply({ text = null, tool, args = {}, refusal = null, cut, usage }, model) {
    const called = { name: tool, arguments: typeof args === "string" ? args : JSON.stringify(args) };
    const calls = tool && [{ id: "call_1", type: "function", function: called }];
    const message = { role: "assistant", content: text, refusal, tool_calls: calls };
    return {
      id: "chatcmpl-1",
      object: "chat.completion",
      created: 1_700_000_000,
      model,
      choices: [{ index: 0, message, finish_reason: cut ? "length" : tool ? "tool_calls" : "stop" }],
      usage:
        usage === undefined
          ? { prompt_tokens: 1000, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 200 } }
          : usage,
    };
  },
};

const anthropic = {
  isSignedIn: (headers) => headers["x-api-key"] === MODEL_KEY && headers["anthropic-version"] === "2023-06-01",
  ask: ({ system, messages, tools }) => ({ system, messages, tools: tools?.map(({ name }) => name) }),
  error: (status, message) => ({
    type: "error",
    error: { type: ANTHROPIC_ERRORS[status] ?? "invalid_request_error", message },
  }),
  reply: ({ text, tool, args = {}, refusal, cut }, model) => ({
    id: "msg_1",
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...(tool ? [{ type: "tool_use", id: "toolu_1", name: tool, input: args }] : []),
    ],
    stop_reason: refusal ? "refusal" : cut ? "max_tokens" : tool ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: 800, output_tokens: 20, cache_read_input_tokens: 200, cache_creation_input_tokens: 0 },
  }),
};

/**
 * `answer({ system, messages, prompt, tools, model, body })` returns a text, `{ text, cut, usage }`, `{ tool, args }`,
 * `{ refusal }`, `{ status, message, headers }`, `{ raw }` or `{ hang: true }`. `models` is what the listing holds.
 */
export async function modelStandIn(answer, { models = [{ id: "local-model", object: "model" }] } = {}) {
  const received = [];
  const server = await listen(async ({ method, url, headers }, response, text) => {
    const path = url.split("?")[0];
    const body = text ? JSON.parse(text) : undefined;
    received.push({ path, headers, text, body });
    const service = path.startsWith("/anthropic/") ? anthropic : openai;
    const send = (status, json, more) =>
      response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(json));
    const fail = (status, message = "The request failed.", more) => send(status, service.error(status, message), more);

    if (!path.startsWith("/local/") && !service.isSignedIn(headers)) return fail(401, "Incorrect API key provided.");
    if (method === "GET" && path.endsWith("/v1/models")) return send(200, { data: models });
    if (!path.endsWith(service === openai ? "/v1/chat/completions" : "/v1/messages")) return fail(404);
    if (!body.model || (service === anthropic && !body.max_tokens)) return fail(400, "A required field is missing.");

    const ask = service.ask(body);
    const given = await answer({ ...ask, prompt: ask.messages.at(-1).content, model: body.model, body });
    const reply = typeof given === "string" ? { text: given } : given;
    if (reply.hang) return;
    if (reply.raw !== undefined) return response.end(reply.raw);
    return reply.status
      ? fail(reply.status, reply.message, reply.headers)
      : send(200, service.reply(reply, body.model));
  });
  const ladder = { BERSERK_LLM_LADDER: "hermes,openai,anthropic" };
  const env = {
    hermes: { BERSERK_LLM_HERMES_URL: `${server.url}/local/v1/chat/completions`, HERMES_API_KEY: MODEL_KEY },
    openai: { ...ladder, INQUEST_OPENAI_URL: `${server.url}/openai/v1`, OPENAI_API_KEY: MODEL_KEY },
    anthropic: { ...ladder, INQUEST_ANTHROPIC_URL: `${server.url}/anthropic`, ANTHROPIC_API_KEY: MODEL_KEY },
  };
  return { url: server.url, env, received, models, close: server.close };
}
