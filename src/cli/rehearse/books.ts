import { rehearsalUserId } from '../../access';
import { byId, distinct, groupBy } from '../../platform';
import type { RehearsalOrderView } from '../../rehearsals';
import type { Testimony } from './testimony';

export interface Books {
  id: string;
  stock: number;
  orders: RehearsalOrderView[];
  /** The audit's rules that its rows break. */
  brokenRules: string[];
}

export interface Check {
  claim: string;
  /** One for each case in which it is untrue. */
  faults: string[];
}

/** Compares what each person was told with what MySQL has. */
export function checkBooks({ id, stock, orders, brokenRules }: Books, testimonies: Testimony[]): Check[] {
  const [stored, byUser] = [byId(orders), groupBy(orders, ({ userId }) => userId)];
  const people = testimonies.map((told, person) => {
    const userId = rehearsalUserId(id, person);
    return { told, person, userId, own: byUser.get(userId) ?? [] };
  });
  const ofEach = (faultOf: (each: (typeof people)[number]) => string | false | undefined) =>
    people.flatMap((each) => {
      const fault = faultOf(each);
      return fault ? `person ${each.person}: ${fault}` : [];
    });
  const agrees = (step: 'pay' | 'cancel', status: string) =>
    ofEach(({ told, told: { steps }, own: [order] }) => {
      const isSo = order?.status === status;
      if (told.isInDoubt(step) || isSo === (steps[step] === 'done')) return false;
      return `${step} was ${steps[step] ?? 'never asked for'}, and the order is ${order?.status ?? 'missing'}`;
    });

  const paid = orders.filter(({ status }) => status === 'paid').length;
  // A purchase whose answer was lost may hold a unit and have no order yet.
  const neverSoldOut = orders.length + testimonies.filter((told) => told.isInDoubt('buy')).length < stock;
  const users = new Set(people.map(({ userId }) => userId));
  const byRank = groupBy(
    people.filter(({ told }) => told.ranks.length > 0),
    ({ told }) => told.ranks[0],
  );
  const checks: Record<string, string[]> = {
    'No more was sold than was in stock': paid > stock ? [`${paid} of ${stock} units were paid for`] : [],
    'Every order that a buyer was told of is in the books': ofEach(({ told, userId }) => {
      const lost = told.orderIds.find((orderId) => stored.get(orderId)?.userId !== userId);
      return lost && `the order ${lost} is missing, or is another's`;
    }),
    'Nobody who was refused has an order': [
      ...ofEach(
        ({ told, own }) =>
          !told.isInDoubt('buy') &&
          own.length > told.orderIds.length &&
          'has an order that they were not told of',
      ),
      ...[...byUser.keys()]
        .filter((userId) => !users.has(userId))
        .map((userId) => `${userId} was not in the crowd`),
    ],
    'Double taps and retries ordered once': ofEach(({ own }) => own.length > 1 && `has ${own.length} orders`),
    'The orders that are paid are those whose buyers paid': agrees('pay', 'paid'),
    'The orders that are cancelled are those whose buyers cancelled': agrees('cancel', 'cancelled'),
    'Every order whose buyer walked away expired': ofEach(
      ({ told, own: [order] }) =>
        told.steps.buy === 'done' && order?.status === 'awaiting_payment' && 'the order still awaits payment',
    ),
    'Nobody heard "sold out" unless it did sell out': ofEach(
      ({ told }) => told.wasToldSoldOut && neverSoldOut && `only ${orders.length} were ever ordered`,
    ),
    'Each place in line kept a rank of its own': ofEach(
      ({ told: { ranks } }) =>
        (ranks.length > 1 || (byRank.get(ranks[0])?.length ?? 0) > 1) &&
        `had the rank ${ranks.join(' and ')}`,
    ),
    'Every answer was one that the API promises': ofEach(({ told }) => told.oddity),
    "The audit finds the sale's rows in order": distinct(brokenRules),
  };
  return Object.entries(checks).map(([claim, faults]) => ({ claim, faults }));
}
