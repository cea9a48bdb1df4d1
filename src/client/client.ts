import { finalAnswer } from './final-answer';
import { Problem } from './problem';
import type { Call, Method, Schemas } from './routes';
import { type CallOptions, type ClientOptions, newKey, type Request, send, sleep } from './transport';
import { type LineOptions, waitInLine, type WaitOptions } from './waiting-room';

export interface Client {
  /**
   * Resolves once the order is committed. A refusal, such as `sold_out`, is thrown as a `Problem`. If the sale has a
   * waiting room and `body` has no pass, it first waits for the user's turn. A `solution` must then be for the room.
   */
  buy(saleId: string, body?: Schemas['PurchaseDto'], options?: WaitOptions): Promise<Schemas['PurchaseView']>;
  /** Takes a place, or finds the user's own, and resolves once it is `called`, `lapsed` or `over`. */
  waitInLine(roomId: string, options?: LineOptions): Promise<Schemas['PlaceView']>;
  /** Resolves once the share is committed. A refusal is thrown as a `Problem`. */
  claim(packetId: string, body?: Schemas['ClaimDto'], options?: CallOptions): Promise<Schemas['ClaimView']>;
  /** Resolves with the user's ticket in a raffle or on a waiting list, once it is committed. A refusal is thrown as a `Problem`. */
  takeTicket(
    saleId: string,
    body?: Schemas['TicketDto'],
    options?: CallOptions,
  ): Promise<Schemas['TicketView']>;
  /** Resolves with a miss, or with a win once it is committed. A refusal, such as `ended`, is thrown as a `Problem`. */
  tap(rainId: string, body: Schemas['TapDto'], options?: CallOptions): Promise<Schemas['TapView']>;
  /** Resolves with the order and its new total. If its `delivery.status` is `awaiting_approval`, it cannot be paid yet. */
  chooseDelivery(
    orderId: string,
    body: Schemas['ChooseDeliveryDto'],
    options?: CallOptions,
  ): Promise<Schemas['OrderView']>;
  /** Resolves with what the buyer needs in order to pay. In a rush it waits for the turn that Qiang gives it. */
  checkOut(
    orderId: string,
    body: Schemas['CheckoutDto'],
    options?: CallOptions,
  ): Promise<Schemas['CheckoutView']>;
  /** Resolves with what the user needs in order to pay money into their wallet. */
  topUp(body: Schemas['TopUpDto'], options?: CallOptions): Promise<Schemas['TopUpView']>;
  /** Resolves once the money has left the wallet. `GET /v1/wallet/payouts/{id}` then follows it to the user's account. */
  payOut(body: Schemas['PayoutDto'], options?: CallOptions): Promise<Schemas['PayoutView']>;
  get: Call<'get'>;
  post: Call<'post'>;
  put: Call<'put'>;
  patch: Call<'patch'>;
  delete: Call<'delete'>;
  /** For a route that `openapi.json` does not have. */
  send<T = unknown>(method: string, path: string, request?: Request): Promise<T>;
}

/** A pass's clock stands still meanwhile, so its holder asks again after a moment. */
const SHUT = ['paused', 'not_started'];
const SHUT_RETRY_MS = 2_000;
const OPEN = ['pending', 'awaiting_payment'];

const asTry = (view: Schemas['TapView']) => ({
  view,
  status: view.won === null ? 'pending' : 'settled',
  reason: null,
});

export function createClient(settings: ClientOptions): Client {
  const call = <M extends Method>(method: M, own = settings) =>
    ((path: string, request?: Request) => send(own, method.toUpperCase(), path, request)) as Call<M>;
  const [get, post, put] = [call('get'), call('post'), call('put')];
  // Some caches pass on any request that has a token.
  const getPublic = call('get', { ...settings, token: undefined });
  const withDefaults = (options?: CallOptions) => ({ retryForMs: settings.retryForMs, ...options });

  function purchase(id: string, body: Schemas['PurchaseDto'], options: CallOptions & { key: string }) {
    const isThisOne = ({ status, quantity }: Schemas['PurchaseView']) =>
      OPEN.includes(status) && quantity === (body.quantity ?? 1);
    return finalAnswer(
      {
        ask: (each) => post('/v1/sales/{id}/purchases', { ...each, id, body }),
        poll: (pending) =>
          get('/v1/sales/{id}/purchases/{purchaseId}', { ...options, id, purchaseId: pending.id }),
        lookUp: async () => (await get('/v1/sales/{id}/purchases', { ...options, id })).items.find(isThisOne),
      },
      withDefaults(options),
    );
  }

  async function passFrom(roomId: string, saleId: string, options: WaitOptions & Schemas['PlaceDto']) {
    const { status, pass } = await waitInLine({ get, getPublic, post }, roomId, options);
    if (pass) return pass;
    if (status === 'lapsed')
      throw new Problem({ code: 'pass_required', status: 403, title: 'The turn has passed', roomId });
    const hasEnded = (await get('/v1/sales/{id}', { id: saleId })).status === 'ended';
    throw new Problem({ code: hasEnded ? 'ended' : 'sold_out', status: 409, title: 'The turn did not come' });
  }

  return {
    async buy(id, body = {}, { onProgress, signal, ...options } = {}) {
      const keyed = { ...options, key: options.key ?? newKey() };
      const waiting = { ...options, onProgress, signal, solution: body.solution };
      for (let pass = body.pass, roomId: string | undefined; ;) {
        try {
          return await purchase(id, { ...body, pass }, keyed);
        } catch (error) {
          if (!(error instanceof Problem) || !(pass ? roomId && SHUT.includes(error.code) : error.roomId))
            throw error;
          if (pass) await sleep(SHUT_RETRY_MS, signal);
          pass = await passFrom((roomId ??= String(error.roomId)), id, waiting);
        }
      }
    },
    waitInLine: (id, options = {}) => waitInLine({ get, getPublic, post }, id, options),
    claim(id, body = {}, options) {
      const mine = () => get('/v1/packets/{id}/claims/me', { ...options, id });
      const ask = (each: CallOptions) => post('/v1/packets/{id}/claims', { ...each, id, body });
      return finalAnswer({ ask, poll: mine, lookUp: mine }, withDefaults(options));
    },
    takeTicket: (id, body = {}, options) => post('/v1/sales/{id}/tickets', { ...options, id, body }),
    async tap(id, body, options) {
      const ask = (each: CallOptions) => post('/v1/rains/{id}/taps', { ...each, id, body }).then(asTry);
      const lookUp = async () => {
        const { items } = await get('/v1/rains/{id}/wins', { ...options, id, query: { limit: 500 } });
        return items.filter(({ round, tap }) => round === body.round && tap === body.tap).map(asTry)[0];
      };
      return (await finalAnswer({ ask, lookUp }, withDefaults(options))).view;
    },
    chooseDelivery: (id, body, options) => put('/v1/orders/{id}/delivery', { ...options, id, body }),
    checkOut: (id, body, options) => post('/v1/orders/{id}/checkouts', { ...options, id, body }),
    topUp: (body, options) => post('/v1/wallet/top-ups', { ...options, body }),
    payOut: (body, options) => post('/v1/wallet/payouts', { ...options, body }),
    get,
    post,
    put,
    patch: call('patch'),
    delete: call('delete'),
    send: <T>(method: string, path: string, request?: Request) =>
      send(settings, method, path, request) as Promise<T>,
  };
}
