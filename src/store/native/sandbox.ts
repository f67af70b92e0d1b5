// A DuckDB of its own for each free-form query, so that its views, memory and failures touch no other.
import type { DuckDBConnection } from "@duckdb/node-api";
import { InquestError } from "../../query/errors.ts";
import { openDuckDb } from "../engine.ts";
import type { Folders } from "../segments.ts";
import { literal, pathLiteral } from "../sql.ts";

interface Bounds {
  readonly memoryMb: number;
  readonly seconds: number;
}

/** How many times its memory a query may spill to disk. */
const SPILL = 4;

export const outOfMemory = (): InquestError =>
  new InquestError(
    "files",
    "out_of_memory",
    "The query needs more memory than it may use; narrow it or raise INQUEST_MEMORY_MB.",
  );

export async function sandboxed<T>(
  folders: Folders,
  { memoryMb, seconds }: Bounds,
  abort: AbortSignal,
  work: (connection: DuckDBConnection) => Promise<T>,
): Promise<T> {
  abort.throwIfAborted();
  const instance = await openDuckDb(folders.scratch, memoryMb);
  const connection = await instance.connect();
  const deadline = Date.now() + seconds * 1000;
  // DuckDB's own limit leaves out the strings and lists that expressions build.
  const mostMemory = process.memoryUsage.rss() + 2 * memoryMb * 1e6;
  let stop: unknown;
  const watch = setInterval(() => {
    if (abort.aborted) stop ??= abort.reason;
    if (process.memoryUsage.rss() > mostMemory) stop ??= outOfMemory();
    if (Date.now() > deadline)
      stop ??= new InquestError("files", "timeout", `The query ran for over ${seconds} s; narrow it.`);
    if (stop) connection.interrupt();
  }, 20).unref();
  try {
    // A second line of defence only: these settings would still let a query read a segment whole.
    await connection.run(`SET TimeZone = 'UTC'; SET max_temp_directory_size = '${SPILL * memoryMb}MB';
      SET allowed_directories = [${literal(folders.segments)}, ${pathLiteral(folders.segments)}];
      SET enable_external_access = false; SET lock_configuration = true`);
    return await work(connection);
  } catch (error) {
    throw stop ?? error;
  } finally {
    clearInterval(watch);
    connection.closeSync();
    instance.closeSync();
  }
}
