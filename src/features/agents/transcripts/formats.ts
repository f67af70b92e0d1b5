import type { Agent } from "../model.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Format } from "./digest.ts";

export const FORMATS: Record<Agent, Format> = { "claude-code": claude, codex };
