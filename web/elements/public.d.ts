// The types of `qiang/elements`. Importing it defines the elements.
import type { Schemas } from 'qiang/client';

/** Each can be given as an attribute too, such as `token-url`. */
export interface CommonProperties {
  /** Where Qiang is. By default, it is where the script came from. */
  baseUrl?: string;
  /** The user's JWT, or a function that gives a fresh one, or nothing if nobody is signed in. */
  token?: string | (() => string | null | undefined | Promise<string | null | undefined>);
  /** A route on the page's own origin that answers with the user's JWT, or with 401. */
  tokenUrl?: string;
  /** Where the sign-in button leads, unless the page handles `qiang-sign-in`. */
  signInUrl?: string;
  /** Replaces texts by name. As an attribute it is JSON. */
  texts?: Record<string, string>;
}

export interface PayingProperties extends CommonProperties {
  /** The ways to pay, in order, such as `wallet stripe alipay:qr`. By default, all that are set up. */
  payWith?: string;
  /** Fills in the delivery form. As an attribute it is JSON. */
  address?: Partial<Schemas['AddressDto']>;
}

export interface Properties {
  'qiang-sale': PayingProperties & { saleId?: string };
  'qiang-promotion': PayingProperties & { promotionId?: string };
  'qiang-packet': CommonProperties & { packetId?: string; senderName?: string };
  'qiang-rain': CommonProperties & { rainId?: string };
  'qiang-wallet': CommonProperties & Pick<Properties['qiang-orders'], 'payWith'>;
  'qiang-orders': PayingProperties;
}

/** The `detail` of each event. They all bubble. */
export interface EventDetails {
  'qiang-sign-in': undefined;
  'qiang-token-expired': undefined;
  'qiang-order': Schemas['OrderView'];
  'qiang-ticket': Schemas['TicketView'];
  'qiang-place': Schemas['PlaceView'];
  'qiang-redirect': Schemas['CheckoutView'] | Schemas['TopUpView'];
  'qiang-claim': Schemas['ClaimView'];
  'qiang-win': Schemas['WinView'];
  'qiang-problem': { code: string; message: string };
}

export type QiangElement<Tag extends keyof Properties> = HTMLElement &
  Properties[Tag] & {
    /** Asks for the token again, and reads everything anew. */
    refresh(): void;
  };

type Elements = { [Tag in keyof Properties]: QiangElement<Tag> };
type Events = { [Name in keyof EventDetails]: CustomEvent<EventDetails[Name]> };

/** For a framework's `JSX.IntrinsicElements`, given the attributes that it allows on any element. */
export type JsxElements<Attributes> = {
  [Tag in keyof Properties]: Attributes &
    Properties[Tag] & { [Name in keyof Events as `on${Name}`]?: (event: Events[Name]) => void };
};

/* eslint-disable @typescript-eslint/no-empty-object-type -- Only an interface can be merged. */
declare global {
  interface HTMLElementTagNameMap extends Elements {}
  interface GlobalEventHandlersEventMap extends Events {}
}
