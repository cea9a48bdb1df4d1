// All that the shop has to do with Qiang.
import { createSigner } from 'fast-jwt';
import { createClient } from 'qiang/client';
import { followEvents } from 'qiang/client/server';
import { answerUser, servePage, ship } from './shop';

const baseUrl = process.env.QIANG_URL ?? 'http://127.0.0.1:3000';
const qiang = createClient({ baseUrl, token: process.env.ADMIN_TOKEN });
const sign = createSigner({ key: process.env.JWT_SECRET ?? '', expiresIn: '15m' });

answerUser('/qiang-token', (userId) => ({ token: sign({ sub: userId }) }));

servePage('/', async () => [
  `<script type="module" src="${baseUrl}/elements.js"></script>`,
  ...(await qiang.get('/v1/sales')).items.map(
    ({ id }) => `<qiang-sale sale-id="${id}" token-url="/qiang-token" sign-in-url="/sign-in"></qiang-sale>`,
  ),
]);

// The parcels are in memory, so each start reads every event. With a database, pass `cursor` and `onCursor` too.
void followEvents(qiang, { onEvent: ({ type, data }) => type === 'order.paid' && ship(data) });
