const sum = (rows, amountOf = ({ amount }) => amount) =>
  rows.reduce((total, row) => total + amountOf(row), 0);

/** Returns a function from a key to its rows, of which there may be none. */
function lookup(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return (key) => groups.get(key) ?? [];
}

/** The units that an order keeps from everyone else. */
const heldBy = (order) =>
  ['cancelled', 'expired'].includes(order.status) ? 0 : order.quantity - order.restockedQuantity;

module.exports = { heldBy, lookup, sum };
