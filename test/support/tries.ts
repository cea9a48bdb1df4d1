import { randomUUID } from 'node:crypto';
import { eventually, outcomeOf } from './helpers';

/** Repeats a request while its outcome is open, as a client would. A busy machine brings these about. */
export function decided(send, patience?) {
  return eventually(async () => {
    const response = await send();
    return ![202, 408, 503].includes(response.status) && response;
  }, patience);
}

/** Sends again after a 202, 408 or 503, where the one in `steps.ts` sends once and polls. */
export const claim = (user, packet, body?) =>
  decided(() => user.post(`/v1/packets/${packet.id}/claims`, body));

/** Sends again with the same key after a 202, 408 or 503, where the one in `steps.ts` sends once and polls. */
export function buy(user, sale, body?) {
  const key = randomUUID();
  return decided(() => user.post(`/v1/sales/${sale.id}/purchases`, body, { key }));
}

/** A refusal's code, or `won`: a request that was repeated hears of its win with 200, not 201. */
export const verdictOf = (response) => ([200, 201].includes(response.status) ? 'won' : outcomeOf(response));
