import { createContext } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { Client, ClientOptions } from 'qiang/client';
import type { EventDetails, Properties } from '../public';
import type { Wording } from '../texts/wording';
import type { User } from './session';

/** Any of the elements. */
export type Host = HTMLElement &
  Properties['qiang-sale'] &
  Properties['qiang-promotion'] &
  Properties['qiang-packet'] &
  Properties['qiang-rain'];

/** All that a view needs of its element and of Qiang. */
export interface Shop extends Wording {
  host: Host;
  /** It sends no token, so a read needs no preflight and a CDN can answer it. */
  anyone: Client;
  /** Makes calls as the user, and again with a fresh token if Qiang refuses one. With no `options` they are tried once. */
  asUser: <T>(call: (client: Client) => Promise<T>, options?: Partial<ClientOptions>) => Promise<T>;
  user: User | undefined;
  /** False until the host has said whether anyone is signed in. */
  knowsUser: boolean;
  /** Tells a screen reader. */
  announce: (sentence: string) => void;
}

export const ShopContext = createContext(undefined as unknown as Shop);

export const useShop = () => useContext(ShopContext);

/** False if a listener has prevented the default. */
export function emit<Name extends keyof EventDetails>(
  host: Host,
  name: Name,
  detail?: EventDetails[Name],
): boolean {
  return host.dispatchEvent(
    new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true }),
  );
}

/** Tells the page of something when it is first seen, and whenever it has changed. */
export function useReport<Name extends keyof EventDetails>(
  name: Name,
  detail: EventDetails[Name] | undefined,
): void {
  const { host } = useShop();
  useEffect(() => void (detail && emit(host, name, detail)), [JSON.stringify(detail)]);
}
