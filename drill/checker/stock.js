const { heldBy, lookup, sum } = require('./rows');

/** G1. */
function checkStock({ tables, told, must }) {
  for (const { id, count, amount } of tables.packets) {
    const claims = tables.claimsOfPacket(id);
    must(claims.length <= count, `packet ${id} has ${claims.length} claims for ${count} shares`);
    must(sum(claims) <= amount, `packet ${id} paid out ${sum(claims)} of ${amount}`);
  }
  for (const sale of tables.sales) {
    const orders = tables.ordersOfSale(sale.id);
    const releases = tables
      .releasesOfSale(sale.id)
      .map(({ at, quantity }) => ({ at: Number(at ?? sale.startsAt), quantity }));
    const shortfall = worstShortfall(releases, orders, tables, told);
    must(shortfall === 0, `sale ${sale.id} was oversold by ${shortfall}`);
    const [held, counted] = [sum(orders, heldBy), sale.taken - sale.returned];
    must(held === counted, `sale ${sale.id} counts ${counted} units as gone, and its orders hold ${held}`);
    checkSold(sale, tables, must);
    for (const user of new Set(orders.map(({ userId }) => userId))) {
      const own = sum(tables.ordersOfBuyer(`${sale.id} ${user}`), heldBy);
      must(own <= sale.perUserLimit, `${user} holds ${own} units of sale ${sale.id}, past the limit`);
    }
  }
  for (const promotion of tables.promotions) checkPromotion(promotion, tables, told, must);
  for (const rain of tables.rains) checkRain(rain, tables, must);
}

function checkPromotion({ id, perUserLimit }, tables, told, must) {
  const orders = tables.ordersInPromotion(id);
  const ordersOf = lookup(orders, ({ userId }) => userId);
  for (const user of new Set(orders.map(({ userId }) => userId))) {
    const excess = worstShortfall([{ at: 0, quantity: perUserLimit }], ordersOf(user), tables, told);
    must(excess === 0, `${user} held ${excess} units past the limit of promotion ${id}`);
  }
}

function checkRain({ id, winsPerUser }, tables, must) {
  const wins = tables.winsOfRain(id);
  const [winsOfUser, winsOfKind] = [
    lookup(wins, ({ userId }) => userId),
    lookup(wins, ({ round, prize }) => `${round} ${prize}`),
  ];
  for (const { userId } of wins)
    must(winsOfUser(userId).length <= winsPerUser, `${userId} has too many wins in rain ${id}`);
  const coupons = wins.flatMap(({ coupon }) => coupon ?? []);
  must(new Set(coupons).size === coupons.length, `rain ${id} gave a coupon twice`);
  const supplies = [...tables.roundsOfRain(id), ...tables.prizes.filter(({ rainId }) => rainId === id)];
  for (const { round, number = 0, count, amount = 0 } of supplies) {
    const won = winsOfKind(`${round} ${number}`);
    must(won.length <= count && sum(won) <= amount, `round ${round} of rain ${id} gave out more than it had`);
  }
}

function checkSold({ id, sold }, tables, must) {
  const isPaid = ({ paymentId, total, status }) => paymentId !== null || (total === 0 && status === 'paid');
  const paid = tables.ordersOfSale(id).filter(isPaid);
  const [held, counted] = [sum(paid, heldBy), sold + sum(tables.paidUnitsOfSale(id), ({ units }) => units)];
  must(held === counted, `sale ${id} counts ${counted} units as sold, and its paid orders hold ${held}`);
}

/** Replays the orders, because an excess would be hidden by the end if the extra order had expired. */
function worstShortfall(supplies, orders, tables, told) {
  const changes = [...supplies, ...orders.flatMap((order) => certainHolding(order, told, tables))].sort(
    (a, b) => a.at - b.at || b.quantity - a.quantity,
  );
  let [free, worst] = [0, 0];
  for (const { quantity } of changes) worst = Math.max(worst, -(free += quantity));
  return worst;
}

/**
 * An order surely had its units from when its buyer was told or its offer was made, until the earliest that they can
 * have gone back. One whose payment was heard of after `payBy` may have been without them until then.
 */
function certainHolding(order, told, tables) {
  const payment = tables.paymentsOfOrder(order.id).find(({ id }) => id === order.paymentId);
  const reportedAt = payment?.checkoutId
    ? Number(payment.createdAt)
    : told.keyConfirmedAt.get(payment?.reference);
  const isOffer = tables.ticketsWithId(order.purchaseId).length > 0;
  const wonAt = isOffer ? Number(order.createdAt) : (told.wonAt.get(order.purchaseId) ?? tables.readAt);
  const from = reportedAt >= order.payBy ? Math.max(wonAt, reportedAt) : wonAt;
  const asked = told.attempts.get(`${order.status === 'cancelled' ? 'cancel' : 'return'} ${order.id}`);
  const until =
    order.status === 'expired' ? Number(order.heldUntil ?? order.payBy) : (asked?.firstSentAt ?? from);
  return [
    { at: from, quantity: -order.quantity },
    { at: Math.max(from, until), quantity: order.quantity - heldBy(order) },
  ];
}

module.exports = { checkStock };
