import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/schema.ts";

export type Value = string | number | null;

/** Inquest's own database, which several processes may use at once. */
export interface State {
  all<Row>(sql: string, ...values: Value[]): Row[];
  get<Row>(sql: string, ...values: Value[]): Row | undefined;
  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number;
  /** Holds the write lock for all of `work`, so what it reads stays true until it has written. It may not await. */
  transaction<T>(work: () => T): T;
}

type Home = Pick<Config, "folders">;

export const stateFileOf = ({ folders }: Home): string => join(folders.state, "state.db");

const opened = new Map<string, State>();

/** The database, made or upgraded if need be. It stays open until the process ends. */
export async function stateOf(config: Home): Promise<State> {
  const { openDatabase } = await import("./database.ts");
  const file = stateFileOf(config);
  const state = opened.get(file) ?? openDatabase(file);
  opened.set(file, state);
  return state;
}

/** For reading: undefined while nothing has been stored, so that a question writes no file. */
export const storedState = async (config: Home): Promise<State | undefined> =>
  lstatSync(stateFileOf(config), { throwIfNoEntry: false }) && stateOf(config);
