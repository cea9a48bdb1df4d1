import { KEYSPACE } from '../servers';

/** The steps of a `MoveTables` or a `Reshard`. */
export function workflowOn(vitess, kind) {
  const command = (name, ...args) =>
    vitess.command(name, '--workflow=move', `--target-keyspace=${KEYSPACE}`, ...args);
  const step = (...args) => command(kind, ...args);

  return {
    step,

    untilCopied: () =>
      vitess.until('the copy', async () => {
        // A stream says that it runs before it has begun to copy, too.
        const { shard_streams: shards, table_copy_state: copying } = JSON.parse(
          await step('status', '--format=json'),
        );
        const isFollowing = ({ streams: [stream] }) => stream.status === 'Running' && stream.position;
        return Object.keys(copying).length === 0 && Object.values(shards).every(isFollowing);
      }),

    async expectNoDifference(tables) {
      const waiting = ['--wait', '--wait-update-interval=1s', '--format=json'];
      const report = await command(
        'VDiff',
        'create',
        `--tables=${tables}`,
        '--tablet-types=primary',
        ...waiting,
      );
      expect(report).toMatch(/"HasMismatch": false(?![^]*"HasMismatch": true)/);
    },
  };
}
