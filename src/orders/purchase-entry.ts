import { hash } from 'node:crypto';
import type { Entry } from '../gate';
import { fromJsonText, sortedBy } from '../platform';
import type { OrderStatus } from './transitions';

/** 132 bits. Part of the stored format. */
const DIGEST_LENGTH = 22;

export interface PurchaseRequest {
  quantity: number;
  expectedPrice?: number;
  /** As JSON text, which passes through Lua unchanged. */
  metadata?: string;
  /** Of the user's token. The gate keeps only those that the sale names. */
  groups?: string[];
  /** The user solved a challenge for this sale. */
  proved?: boolean;
  /** The waiting room from which the user has a valid pass. */
  room?: string;
  /** For an entry that only binds its key: what the request had asked for. */
  fingerprint?: string;
}

/** The price that the gate admitted at, and the sale's `version` that it had. */
export interface AdmittedPrice {
  price: number;
  version: number;
}

export type PurchaseEntry = Entry<PurchaseRequest, AdmittedPrice>;

/** It is `null` for an entry that only binds its key. */
export type PurchaseWin = [orderId: string, payByMs: number, status: OrderStatus] | null;

/** An `Idempotency-Key` is a user's text of any length, so entries and rows hold its digest. */
export function digestOf(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, DIGEST_LENGTH);
}

/** What a repeat must have in common with the first request. The challenge's solution and the pass are no part of it. */
export function fingerprintOf({ quantity, expectedPrice, metadata }: PurchaseRequest): string {
  const fields = sortedBy(Object.entries(fromJsonText(metadata ?? null) ?? {}), ([name]) => name);
  // Most requests name a quantity and nothing else, which needs no digest.
  if (expectedPrice === undefined && fields.length === 0) return String(quantity);
  return digestOf(JSON.stringify([quantity, expectedPrice, fields]));
}

/** The weight of a batch's member: 500 characters of metadata weigh as much as a purchase. */
export const weightWith = (metadata: string | undefined) => 1 + String(metadata ?? '').length / 500;
