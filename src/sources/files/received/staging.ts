import { mkdtemp, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Piece } from "../../../store/layout.ts";
import { type Folders, segmentPath } from "../../../store/segments.ts";

/** Has `write` make a segment out of every reader's sight, waits until it is on the disk, and hands it to `commit`. */
export async function staged(
  { scratch }: Folders,
  write: (stage: Folders) => Promise<Piece>,
  commit: (piece: Piece, stage: Folders) => void,
): Promise<void> {
  const folder = await mkdtemp(join(scratch, `${process.pid}-`));
  const stage = { segments: folder, scratch: folder };
  try {
    const piece = await write(stage);
    const file = await open(segmentPath(stage, piece.segment), "r+");
    await file.sync().finally(() => file.close());
    commit(piece, stage);
  } finally {
    // A failure here must not be taken for one of the commit, or the sender would send the records again.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
