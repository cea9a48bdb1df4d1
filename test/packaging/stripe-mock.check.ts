import { DateTime } from 'luxon';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { loadSettings, newId } from '../../dist/src/platform';
import { StripeProvider } from '../../dist/src/providers/stripe/stripe';
import { findProgram, ManagedProcess } from '../servers';

/** Stripe's own mock. It keeps nothing, and refuses whatever Stripe's OpenAPI document does not allow. */
class StripeMock extends ManagedProcess {
  async start() {
    const args = ['-http-addr', '127.0.0.1:0', '-https-addr', '127.0.0.1:0'];
    const ready = /Listening for HTTP at address: (\S+)\n/;
    this.url = `http://${(await this.launch({ program: findProgram('stripe-mock'), args, ready }))[1]}`;
    return this;
  }
}

const mock = new StripeMock();
const answers = [];
let tamper = (body) => body;
let paced = 0;
let stripe;

/** The adapter hides a refusal in a result, so the answers are read on their way. */
const proxy = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = method === 'POST' ? tamper((await buffer(request)).toString()) : undefined;
  const answer = await fetch(mock.url + url, {
    method,
    body,
    headers: { authorization: headers.authorization, 'content-type': headers['content-type'] ?? '' },
  });
  const content = await answer.json();
  const path = url.replace(/\?.*/, '').replace(/cs_\w+/, '{id}');
  answers.push([`${method} ${path}`, content.error?.message ?? answer.status].join(' '));
  response.writeHead(answer.status, { 'content-type': 'application/json' }).end(JSON.stringify(content));
});

beforeAll(async () => {
  await Promise.all([mock.start(), once(proxy.listen(0, '127.0.0.1'), 'listening')]);
  const settings = loadSettings({
    ...{
      MYSQL_URL: 'mysql://127.0.0.1/none',
      REDIS_URL: 'redis://127.0.0.1',
      JWT_SECRET: 'x'.repeat(32),
      ADMIN_TOKEN: 'x'.repeat(32),
    },
    ...{
      STRIPE_SECRET_KEY: 'sk_test_123',
      STRIPE_WEBHOOK_SECRET: 'whsec_1',
      PUBLIC_URL: 'https://qiang.example',
    },
    STRIPE_API_URL: `http://127.0.0.1:${proxy.address().port}`,
  });
  stripe = new StripeProvider(settings, async () => paced++);
});
afterAll(() => Promise.all([mock.stop(), proxy.close(), proxy.closeAllConnections()]));

const number = `${newId(new Date())}1`;
const checkout = { id: number, amount: 1990, title: 'ชาเขียว C++', expiresAt: new Date() };
const buyer = { returnUrl: 'https://shop.example/thanks' };

it('takes every call that Qiang makes, each of which has waited for the budget', async () => {
  const payment = { reference: 'pi_123', amount: 1990 };
  const started = { ...checkout, ...(await stripe.start(checkout, buyer)) };
  await stripe.query(started);
  await stripe.close(started);
  await stripe.findRefund({ number, amount: 500, payment });
  await stripe.refund({ number, amount: 500, payment });
  await stripe.refundsOf(payment);
  await stripe.disputeOf(payment);
  await stripe.check();
  const lines = [];
  for await (const line of stripe.statements.read(DateTime.utc().startOf('day'))) lines.push(line);

  expect(lines.map(({ kind }) => kind)).toEqual(['payment', 'refund', 'dispute']);
  expect(answers).toEqual(
    [
      ...[
        'POST /v1/checkout/sessions',
        'GET /v1/checkout/sessions/{id}',
        'POST /v1/checkout/sessions/{id}/expire',
      ],
      ...[
        'GET /v1/refunds',
        'POST /v1/refunds',
        'GET /v1/refunds',
        'GET /v1/disputes',
        'GET /v1/webhook_endpoints',
      ],
      ...['GET /v1/charges', 'GET /v1/refunds', 'GET /v1/disputes'],
    ].map((call) => `${call} 200`),
  );
  expect(paced).toBe(answers.length);
});

it.each([
  ['field', 'client_reference_id', 'client_reference'],
  ['payment method', 'sepa_debit', 'sepa_debt'],
])('would refuse a misspelt %s', async (_, right, wrong) => {
  tamper = (body) => body.replace(right, wrong);
  expect(await stripe.start(checkout, buyer)).toMatchObject({ code: 'provider_refused' });
});
