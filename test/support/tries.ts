import { eventually } from './helpers';

/** Repeats a request while its outcome is open, as a client would. A busy machine may answer 202 or 503. */
export function decided(send) {
  return eventually(async () => {
    const response = await send();
    return response.status !== 202 && response.status !== 503 && response;
  });
}

export const claim = (user, packet, body?) =>
  decided(() => user.post(`/v1/packets/${packet.id}/claims`, body));

export const buy = (user, sale, body?) => decided(() => user.post(`/v1/sales/${sale.id}/purchases`, body));

/** A refusal's code, or `won`: a request that was repeated hears of its win with 200, not 201. */
export const verdictOf = ({ status, body }) => (status === 200 || status === 201 ? 'won' : body.code);
