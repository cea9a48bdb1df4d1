const { once } = require('node:events');
const { get } = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { load } = require('../measure');
const { packet } = require('../subjects');

/** Longer than MySQL lets a session idle, and time enough for an export with no back-pressure to pile up. */
const STALL_MS = 7_000;
/** An export waits until its period has been over for this long. */
const COMMIT_LAG_MS = 10_000;
const LINE_FEED = 10;

exports.about = 'Qiang: exporting 1,000,000 ledger entries as CSV, against 100,000';

/** Exports about the oldest `count` entries, and checks that every one of them came. */
async function exportLedger(stage, count, stallMs = 0) {
  const [{ createdAt }] = await stage.sql('SELECT createdAt FROM ledger_entries ORDER BY id LIMIT ?, 1', [
    count - 1,
  ]);
  const to = new Date(createdAt.getTime() + 1);
  await sleep(Math.max(to.getTime() + COMMIT_LAG_MS - Date.now(), 0));
  const stored = await stage.count('ledger_entries WHERE createdAt < ?', [to]);
  return stage.meter(async () => {
    const headers = { authorization: `Bearer ${stage.env.ADMIN_TOKEN}` };
    const request = get(`${stage.url}/v1/admin/exports/ledger?to=${to.toISOString()}`, { headers });
    const [response] = await once(request, 'response');
    await sleep(stallMs);
    let lines = 0;
    for await (const chunk of response) {
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) lines++;
    }
    if (lines !== stored + 1) throw new Error(`${lines} lines came for ${stored} entries and a header.`);
    return { requests: stored };
  });
}

exports.run = async (stage) => {
  const count = stage.scaled(1_000_000);
  await load(stage, await packet(stage), { wins: count });
  await stage.startQiang();
  const idleMb = stage.memoryMb('VmRSS');
  const small = await exportLedger(stage, Math.ceil(count / 10));
  const large = await exportLedger(stage, count);
  const stalled = await exportLedger(stage, count, STALL_MS);
  const peak = ({ requests, peakMb }) => `${Math.round(peakMb)} MB after ${requests} rows`;
  return {
    ...large,
    rate: large.requests / large.seconds,
    unit: 'exported',
    peakMb: stalled.peakMb,
    memoryGrowth: stalled.peakMb / small.peakMb,
    note: `${Math.round(idleMb)} MB when idle, ${peak(small)}, ${peak(large)}, ${peak(stalled)} to a stalled client`,
  };
};
