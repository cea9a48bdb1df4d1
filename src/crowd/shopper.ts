import { randomUUID } from 'node:crypto';
import type { Call, Reply } from './finish';
import type { Pauses } from './pauses';

export const STEPS = ['join', 'look', 'buy', 'address', 'pay', 'cancel'] as const;
export type Step = (typeof STEPS)[number];

const ADDRESS = { name: 'A. Shopper', phone: '000', line1: '1 Example Street', city: 'Example' };
/** Of those who get an order. The rest walk away, and their orders expire. */
const [PAYING, CANCELLING] = [0.8, 0.1];
const TAPPING_TWICE = 0.1;
/** The chance that someone who finds it sold out tries once more, in case a unit has come back. */
const TRYING_AGAIN = 0.35;
const [LONGEST_THOUGHT_MS, LONGEST_SULK_MS] = [1_000, 5_000];

/** What a shopper must know of a sale. */
export interface Offer {
  id: string;
  price: number;
  roomId: string | null;
  delivery: { options: { code: string; fee: number; countries?: string[] | null }[] } | null;
}

export interface Shopper {
  /** Resolves with the call's last answer. */
  ask(call: Call<Step>): Promise<Reply>;
  pauses: Pauses;
  /** Puts this much into their wallet. */
  fund?(amount: number): Promise<void>;
}

interface Place {
  status: string;
  pass: string | null;
  retryAfterSeconds: number;
}

const chance = (share: number) => Math.random() < share;

/** One person's visit to a sale: they queue, buy, and then pay, cancel or walk away. */
export async function shop(offer: Offer, shopper: Shopper): Promise<void> {
  const pass = offer.roomId ? await waitForPass(offer.roomId, shopper) : undefined;
  const orderId = pass !== null && (await buy(offer, pass, shopper));
  if (!orderId) return;
  await shopper.pauses.wait(Math.random() * LONGEST_THOUGHT_MS);
  const mood = Math.random();
  if (mood < PAYING) await pay(offer, orderId, shopper);
  else if (mood < PAYING + CANCELLING)
    await shopper.ask({ op: 'cancel', path: `/v1/orders/${orderId}/cancel` });
}

/** They look at their place as often as it tells them to. */
async function waitForPass(roomId: string, shopper: Shopper): Promise<string | null> {
  const path = `/v1/rooms/${roomId}/places`;
  for (
    let call: Call<Step> = { op: 'join', path };
    ;
    call = { op: 'look', method: 'GET', path: `${path}/me` }
  ) {
    const place = (await shopper.ask(call)).body as Place | undefined;
    if (place?.status !== 'entered' && place?.status !== 'waiting') return place?.pass ?? null;
    if (!(await shopper.pauses.wait(place.retryAfterSeconds * 1_000 * (1 + Math.random() / 4)))) return null;
  }
}

async function buy({ id }: Offer, pass: string | undefined, shopper: Shopper): Promise<string | undefined> {
  const call = { op: 'buy', path: `/v1/sales/${id}/purchases`, key: randomUUID(), asked: { pass } } as const;
  for (;;) {
    const taps = chance(TAPPING_TWICE) ? [call, call] : [call];
    const replies = await Promise.all(taps.map((tap) => shopper.ask(tap)));
    const orderId = replies.map(({ body }) => (body as { orderId?: string })?.orderId).find(Boolean);
    if (orderId || replies[0]?.code !== 'sold_out' || !chance(TRYING_AGAIN)) return orderId;
    if (!(await shopper.pauses.wait(Math.random() * LONGEST_SULK_MS))) return undefined;
  }
}

async function pay({ price, delivery }: Offer, orderId: string, shopper: Shopper): Promise<void> {
  const [path, option] = [`/v1/orders/${orderId}`, delivery?.options[0]];
  if (option) {
    const asked = { option: option.code, address: { ...ADDRESS, country: option.countries?.[0] ?? 'CN' } };
    if (!(await shopper.ask({ op: 'address', method: 'PUT', path: `${path}/delivery`, asked })).body) return;
  }
  const total = price + (option?.fee ?? 0);
  if (total > 0) await shopper.fund?.(total);
  await shopper.ask({ op: 'pay', path: `${path}/pay` });
}
