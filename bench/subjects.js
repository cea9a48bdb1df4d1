// What the crowds rush. A subject has the `path` to post to, and `stored()`, which counts its wins in MySQL.
const { randomUUID } = require('node:crypto');

const MAX_CAMPAIGN_SHARES = 10_000_000;
const SENDERS = 200;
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

async function sale(stage, { quantity = 100_000_000, ...fields } = {}) {
  const { id } = await stage.admin('POST', '/sales', {
    sku: 'teapot',
    title: 'Teapot',
    price: 1990,
    endsAt: new Date(Date.now() + DAY_MS),
    paymentWindowSeconds: 3600,
    releases: [{ quantity }],
    ...fields,
  });
  return {
    id,
    path: `/v1/sales/${id}/purchases`,
    stored: () => stage.count('orders WHERE saleId = ?', [id]),
  };
}

/** Packets of ten shares, which users with money send while the load runs. */
async function smallPackets(stage, { claimsPerPacket = 10, endsAt } = {}) {
  const senders = Array.from({ length: SENDERS }, (_, index) => `sender-${index}`);
  await Promise.all(senders.map((id) => stage.admin('POST', `/wallets/${id}/deposits`, { amount: 1e9 })));
  const before = await stage.count('claims');
  return {
    script: 'wrk-packets.lua',
    env: {
      SENDERS: senders.map(stage.users.tokenOf).join(' '),
      PACKET: JSON.stringify({ amount: 1_000, count: 10, endsAt }),
      CLAIMS_PER_PACKET: claimsPerPacket,
      RUN: randomUUID(),
    },
    stored: async () => (await stage.count('claims')) - before,
  };
}

module.exports = { packet, sale, smallPackets };
