import { problemOf } from '../http/answer';
import { type Code, PROBLEMS, Refusal } from '../refusal';
import { propertiesOf, resolve, type Schema, type Schemas } from './schemas';

const ID = '0t6nq3k2000c41f7a09be35d8216f4b';
const REQUEST_ID = '5f0c1b7e-8a34-4d19-b6e2-93c07a1d4e58';

/** A telling value for each field, by name. One vocabulary serves all routes, because the API has one. */
const VALUES: Record<string, unknown> = {
  userId: 'li',
  requestId: REQUEST_ID,
  userIds: ['li'],
  senderId: 'mei',
  sku: 'teapot-blue',
  title: 'Blue teapot',
  greeting: 'Happy New Year',
  provider: 'stripe',
  reference: 'pi_3Teapot',
  account: 'acct_1LiWei',
  note: 'Arrived cracked',
  currency: 'CNY',
  amount: 1990,
  price: 1990,
  unitPrice: 1990,
  total: 1990,
  balance: 5000,
  balanceAfter: 5000,
  count: 10,
  odds: 0.05,
  refundedAmount: 0,
  owedAmount: 0,
  adjustment: 0,
  steps: [],
  differences: [],
  day: '2030-11-10',
  restockQuantity: 0,
  restockedQuantity: 0,
  paymentWindowSeconds: 900,
  paymentGraceSeconds: 0,
  loaded: 100,
  released: 100,
  available: 98,
  removed: 0,
  commitment: '5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef',
  releasedUnits: 100,
  soldUnits: 2,
  endsAt: '2030-11-11T14:00:00.000Z',
  payBy: '2030-11-11T02:15:00.000Z',
  finding: 'taken was 7 in Redis and 5 in MySQL',
  invariant: 'wallet_matches_entries',
  violations: [],
  ignoredColumns: [],
  operator: 'alice',
  method: 'POST',
  route: '/v1/admin/sales',
};

/** What a claim or purchase lacks while it is pending. */
export const PENDING = {
  status: 'pending',
  amount: null,
  position: null,
  claimedAt: null,
  orderId: null,
  payBy: null,
};

const USUAL_CHOICES = [
  'awaiting_payment',
  'settled',
  'open',
  'ok',
  'up',
  'lucky',
  'realtime',
  'redis',
  'requested',
];

export const PROBLEM_EXAMPLES = Object.fromEntries(
  (Object.keys(PROBLEMS) as Code[]).map((code) => [
    code,
    { value: problemOf(new Refusal(code), REQUEST_ID) },
  ]),
);

/** Has the required fields, and those that are needed as one of a choice, which makes a request valid and a response whole. */
export function exampleOf(unresolved: Schema, schemas: Schemas, values = {}, name = ''): unknown {
  const schema = resolve(unresolved, schemas);
  const known: Record<string, unknown> = { ...VALUES, ...values };
  if (name in known) return known[name];
  if (schema.example !== undefined) return schema.example;
  if (unresolved.nullable && !/^(id|saleId|orderId|position|claimedAt)$/.test(name)) return null;
  if (schema.enum) return USUAL_CHOICES.find((choice) => schema.enum?.includes(choice)) ?? schema.enum[0];
  switch (schema.type ?? 'object') {
    case 'array':
      return [exampleOf(schema.items ?? {}, schemas)];
    case 'integer':
    case 'number':
      return schema.minimum ?? 1;
    case 'boolean':
      return name === 'ok';
    case 'string':
      return schema.format === 'date-time' ? '2030-11-11T02:00:00.000Z' : /(^i|I)d$/.test(name) ? ID : name;
    default: {
      const required = propertiesOf(schema).filter(
        ([field]) =>
          schema.required?.includes(field) ||
          field === 'saleId' ||
          (field === 'endsAt' && schema.required?.includes('releases')),
      );
      return Object.fromEntries(
        required.map(([field, property]) => [field, exampleOf(property, schemas, values, field)]),
      );
    }
  }
}
