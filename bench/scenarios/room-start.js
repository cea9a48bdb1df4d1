const { measureWins, settle, until, WINS } = require('../measure');
const { room } = require('../subjects');

const LEAD_MS = 2_500;

exports.about = 'Qiang: 1,000,000 people join a room, and the first is called';

exports.run = async (stage) => {
  const subject = await room(stage);
  const small = await measureWins(stage, subject, WINS, { wins: stage.scaled(100_000) });
  await settle(subject);
  const before = await subject.stored();
  const large = await measureWins(stage, subject, WINS, { wins: stage.scaled(900_000) });
  await settle(subject);
  const size = await subject.stored();

  const startsAt = new Date(Date.now() + LEAD_MS);
  await stage.admin('PATCH', `/sales/${subject.id}`, { startsAt });
  // The count is read in MySQL, so the time is that of the commit, up to a poll's 100 ms later.
  const called = async () =>
    (await stage.sql('SELECT calledCount FROM rooms WHERE id = ?', [subject.id]))[0].calledCount;
  await until('the first call', async () => (await called()) > 0);
  const firstCallMs = Date.now() - startsAt;
  await until('a call for each unit', async () => (await called()) >= Math.min(size, 10_000));
  const [allCalledMs, peakMb] = [Date.now() - startsAt, stage.memoryMb('VmHWM')];
  return {
    ...large,
    peakMb,
    rate: (size - before) / large.seconds,
    firstCallMs,
    memoryGrowth: peakMb / small.peakMb,
    note: `${Math.round(small.peakMb)} MB with ${before} places and ${Math.round(peakMb)} MB with ${size}; the first call after ${firstCallMs} ms, and ${await called()} calls at 1,000 a second after ${allCalledMs} ms`,
  };
};
