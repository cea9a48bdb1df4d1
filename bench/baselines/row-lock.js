// The plain design: each win is a transaction under the row lock of its packet or sale.
const { serve } = require('./serve');
const { storeClaim, storePurchase } = require('./store');

const answer = (store) => async (userId, id, reply) => {
  const win = await store(id, userId);
  reply.code(win.code ? 409 : 201);
  return win;
};

void serve({
  '/v1/packets/:id/claims': answer(storeClaim),
  '/v1/sales/:id/purchases': answer(storePurchase),
});
