const { multiplyTickets } = require('../copies');
const { wrk } = require('../load/wrk');
const { expecting, load, measureWins, until, warmUp, WINS } = require('../measure');
const { raffle, sale } = require('../subjects');

/** A sale that is busy, and still leaves the draw a share of the cores. */
const CONNECTIONS = 64;
/** One in this many tickets is taken through the API, and the others are copies. */
const TIMES = 50;
const LONGEST_SECONDS = 300;

exports.about = 'Qiang: drawing 1,000,000 tickets and making 10,000 offers, while another sale sells';

exports.run = async (stage) => {
  const quantity = stage.scaled(10_000);
  const subject = await raffle(stage, { quantity });
  await load(stage, subject, { wins: stage.scaled(1_000_000 / TIMES) });
  await multiplyTickets(stage, subject.id, TIMES);
  const tickets = await subject.stored();
  await stage.startQiang();

  stage.users.rewind();
  const newSale = async () => ({ ...(await sale(stage)), connections: CONNECTIONS });
  await warmUp(stage, await newSale());
  const alone = await measureWins(stage, await newSale());
  const [other, drawn] = [await newSale(), new AbortController()];
  const result = await stage.meter(async () => {
    const selling = wrk(stage, { ...other, seconds: LONGEST_SECONDS, signal: drawn.signal });
    await stage.admin('PATCH', `/sales/${subject.id}`, { raffle: { closesAt: new Date() } });
    const isDone = async () =>
      (await stage.count('sales WHERE id = ? AND offerCount = ?', [subject.id, quantity])) > 0;
    await until('the offers', isDone).finally(() => drawn.abort());
    return selling;
  });
  const sellingRate = (await other.stored()) / result.seconds;
  return expecting(WINS, {
    ...result,
    rate: tickets / result.seconds,
    unit: 'drawn',
    sellingShare: sellingRate / alone.rate,
    note: `${tickets} tickets and ${quantity} offers in ${result.seconds.toFixed(1)} s; the other sale sold ${Math.round(sellingRate)} a second, and ${Math.round(alone.rate)} alone`,
  });
};
