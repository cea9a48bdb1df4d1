const { measureExpiry, unpaidOrders } = require('../due');
const { until } = require('../measure');

exports.about = 'Qiang: 50,000 orders fall due at once, and their units go back on sale';

exports.run = async (stage) => {
  const count = stage.scaled(50_000);
  const orders = await unpaidOrders(stage, count);
  const buyer = stage.users.tokenOf('wholesaler');
  return measureExpiry(stage, orders, count, async () => {
    await orders.ended();
    // This wins only when the gate, as well as MySQL, has every unit back.
    const buyAll = () => stage.call(buyer, 'POST', orders.path, { quantity: count });
    await until('the units to be on sale', async () => [200, 201].includes((await buyAll()).status));
  });
};
