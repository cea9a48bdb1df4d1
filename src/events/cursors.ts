import { present, type Tx } from '../platform';

/** How far the sequencer has numbered events, or how far webhooks have been planned. */
type Reader = 'sequencer' | 'webhooks';

/** The row's lock is what makes one process at a time that reader. */
export async function lockCursor(tx: Tx, name: Reader): Promise<number> {
  const [cursor] = await tx.rows<{ position: number }>(
    'SELECT position FROM event_cursors WHERE name = ? FOR UPDATE',
    [name],
  );
  return present(cursor).position;
}

export async function moveCursor(tx: Tx, name: Reader, position: number): Promise<void> {
  await tx.run('UPDATE event_cursors SET position = ? WHERE name = ?', [position, name]);
}
