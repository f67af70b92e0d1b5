import { DAY_MS, MINUTE_MS } from "../../query/duration.ts";
import { messageOf } from "../../query/errors.ts";
import { type State, storedState } from "../../state/index.ts";
import { groupBy } from "../../stats/collections.ts";
import { notify, type Sender } from "../notify/index.ts";
import { projectOf } from "./owner.ts";

interface Queued {
  id: number;
  name: string;
  connection: string;
  notice: string;
  queued_at: number;
  attempts: number;
  retry_at: number;
}

export interface Attempt {
  readonly name: string;
  readonly connection: string;
  /** Absent when the message was delivered. */
  readonly problem?: string;
}

/** Longer than a delivery may take, so that only a process that died loses its hold on a message. */
const HOLD_MS = 20_000;
const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 10 * MINUTE_MS;
const GIVE_UP_MS = 3 * DAY_MS;

function hold(state: State, { id }: Queued): boolean {
  const sql = "UPDATE outbox SET held_until = ? WHERE id = ? AND status = 'pending' AND held_until <= ?";
  return state.run(sql, Date.now() + HOLD_MS, id, Date.now()) > 0;
}

async function attempt(state: State, message: Queued, sender: Sender): Promise<Attempt> {
  const { id, name, connection, notice, queued_at, attempts } = message;
  const problem = await notify(connection, JSON.parse(notice), sender).then(
    () => undefined,
    (error) => sender.mask.text(messageOf(error)),
  );
  const failure = Date.now() - queued_at > GIVE_UP_MS ? "abandoned" : "pending";
  const retryAt = Date.now() + Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempts);
  const sql =
    "UPDATE outbox SET status = ?, problem = ?, retry_at = ?, attempts = attempts + 1, held_until = 0 WHERE id = ?";
  state.run(sql, problem === undefined ? "delivered" : failure, problem ?? null, retryAt, id);
  return { name, connection, problem };
}

/** In order, so that "resolved" never overtakes its "firing". One alert's refused message holds up no other's. */
async function drain(state: State, queue: readonly Queued[], sender: Sender, isEager: boolean): Promise<Attempt[]> {
  const made: Attempt[] = [];
  for (const message of queue) {
    if (sender.call.abort.aborted || (!isEager && message.retry_at > Date.now()) || !hold(state, message)) break;
    made.push(await attempt(state, message, sender));
    if (made.at(-1)?.problem !== undefined) break;
  }
  return made;
}

/** Sends what is waiting, or only what waits under one name. `isEager` does not wait for a retry's turn. */
export async function deliver(sender: Sender, { isEager = false, name = "" } = {}): Promise<Attempt[]> {
  const state = await storedState(sender.config);
  if (!state) return [];
  const sql = "SELECT * FROM outbox WHERE project = ? AND status = 'pending' AND ?2 IN ('', name) ORDER BY id";
  const waiting = state.all<Queued>(sql, projectOf(sender.config), name);
  const queues = groupBy(waiting, (message) => `${message.name} ${message.connection}`).values();
  return (await Promise.all([...queues].map((queue) => drain(state, queue, sender, isEager)))).flat();
}
