// What the crowds rush. A subject has the `path` to post to, and `stored()`, which counts its wins in MySQL.
const { randomUUID } = require('node:crypto');
const { writeFileSync } = require('node:fs');

const MAX_CAMPAIGN_SHARES = 10_000_000;
/** Enough for 40,000 sends a second within the default rate limit. */
const SENDERS = 2_000;
const DEPOSITS_AT_ONCE = 200;
const PRICE = 1990;
const DAY_MS = 86_400_000;

async function packet(stage, { count = MAX_CAMPAIGN_SHARES, ...fields } = {}) {
  const amount = count * 100;
  await stage.admin('POST', '/wallets/sponsor/deposits', { amount });
  const { id } = await stage.admin('POST', '/packets', { senderId: 'sponsor', amount, count, ...fields });
  return {
    id,
    path: `/v1/packets/${id}/claims`,
    stored: () => stage.count('claims WHERE packetId = ?', [id]),
  };
}

function termsOf({ quantity = 100_000_000, ...fields } = {}) {
  return {
    sku: 'teapot',
    title: 'Teapot',
    price: PRICE,
    endsAt: new Date(Date.now() + DAY_MS),
    paymentWindowSeconds: 3600,
    releases: [{ quantity }],
    ...fields,
  };
}

async function sale(stage, fields) {
  const { id } = await stage.admin('POST', '/sales', termsOf(fields));
  return {
    id,
    path: `/v1/sales/${id}/purchases`,
    stored: () => stage.count('orders WHERE saleId = ?', [id]),
  };
}

/** Buyers take the sales in turn. */
async function sales(stage, count) {
  const all = [];
  while (all.length < count) all.push(await sale(stage));
  return {
    script: 'wrk-turns.lua',
    env: { PATHS: all.map(({ path }) => path).join(' ') },
    stored: () => stage.count('orders WHERE saleId IN (?)', [all.map(({ id }) => id)]),
  };
}

/** By default eight sizes, one unit a person. Buyers take the sizes in turn. */
async function promotion(stage, fields, length = 8) {
  const sizes = Array.from({ length }, (_, index) => termsOf({ sku: `shoe-${38 + index}`, ...fields }));
  const { id, sales } = await stage.admin('POST', '/promotions', {
    title: 'Shoes',
    perUserLimit: 1,
    sales: sizes,
  });
  const saleIds = sales.map((each) => each.id);
  return {
    id,
    script: 'wrk-turns.lua',
    env: { PATHS: saleIds.map((saleId) => `/v1/sales/${saleId}/purchases`).join(' ') },
    stored: () => stage.count('orders WHERE saleId IN (?)', [saleIds]),
  };
}

async function raffle(stage, fields) {
  const { id } = await sale(stage, { raffle: { closesAt: new Date(Date.now() + DAY_MS / 2) }, ...fields });
  return { id, path: `/v1/sales/${id}/tickets`, stored: () => stage.count('tickets WHERE saleId = ?', [id]) };
}

/** A waiting room whose sale has yet to start. */
async function room(stage, { rate = 1_000, passSeconds, ...fields } = {}) {
  const startsAt = new Date(Date.now() + DAY_MS / 2);
  const { id, path } = await sale(stage, {
    startsAt,
    quantity: 10_000,
    waitingRoom: { rate, passSeconds },
    ...fields,
  });
  const size = async () =>
    (await stage.sql('SELECT mainCount FROM rooms WHERE id = ?', [id]))[0]?.mainCount ?? 0;
  return { id, path: `/v1/rooms/${id}/places`, purchases: path, stored: size };
}

/** Each request is a new user's first tap, in a round that does not run out. */
async function rain(stage, odds) {
  const [startsAt, count] = [new Date(Date.now() - 1_000), MAX_CAMPAIGN_SHARES];
  const rounds = [{ startsAt, endsAt: new Date(Date.now() + DAY_MS), amount: count * 100, count }];
  await stage.admin('POST', '/wallets/sponsor/deposits', { amount: count * 100 });
  const terms = { senderId: 'sponsor', title: 'Rain', tapsPerRound: 30, winsPerUser: 3, pace: 'none' };
  const { id } = await stage.admin('POST', '/rains', { ...terms, rounds, odds });
  return {
    id,
    path: `/v1/rains/${id}/taps`,
    env: { BODY: JSON.stringify({ round: 1, tap: 1 }) },
    stored: () => stage.count('rain_wins WHERE rainId = ?', [id]),
  };
}

async function keyedSale(stage, fields) {
  return { ...(await sale(stage, fields)), script: 'wrk-keyed.lua' };
}

/** Packets of ten shares, which users with money send while the load runs. */
async function smallPackets(stage, { claimsPerPacket = 10, endsAt, emptyShare = 0 } = {}) {
  const senders = Array.from({ length: SENDERS }, (_, index) => `sender-${index}`);
  // The empty wallets are spread evenly, so that they do not all fall into one batch.
  const funded = senders.filter((_, index) => emptyShare === 0 || index % Math.round(1 / emptyShare) !== 0);
  const fund = (id) => stage.admin('POST', `/wallets/${id}/deposits`, { amount: 1e9 });
  while (funded.length > 0) await Promise.all(funded.splice(0, DEPOSITS_AT_ONCE).map(fund));
  const sendersFile = stage.rig.directory.join('senders');
  writeFileSync(sendersFile, senders.map(stage.users.tokenOf).join('\n'));
  const before = await stage.count('claims');
  return {
    script: 'wrk-packets.lua',
    env: {
      SENDERS: sendersFile,
      PACKET: JSON.stringify({ amount: 1_000, count: 10, endsAt }),
      CLAIMS_PER_PACKET: claimsPerPacket,
      RUN: randomUUID(),
    },
    stored: async () => (await stage.count('claims')) - before,
  };
}

/** Packets that are sent and never claimed. `emptyShare` of the senders have no money. */
async function sends(stage, fields) {
  const subject = await smallPackets(stage, { ...fields, claimsPerPacket: 0 });
  const before = await stage.count('packets');
  return { ...subject, stored: async () => (await stage.count('packets')) - before };
}

module.exports = {
  keyedSale,
  packet,
  PRICE,
  promotion,
  raffle,
  rain,
  room,
  sale,
  sales,
  sends,
  smallPackets,
};
