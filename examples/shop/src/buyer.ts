import { createClient } from 'qiang/client';

/** This part runs in the buyer's browser or app. It gives the address of the provider's payment page. */
export async function buy(baseUrl: string, token: string, saleId: string, ship: (id: string) => unknown) {
  const qiang = createClient({ baseUrl, token });
  const id = (await qiang.buy(saleId)).orderId as string;
  await ship(id);
  return (await qiang.checkOut(id, { provider: 'pretend' })).url;
}
