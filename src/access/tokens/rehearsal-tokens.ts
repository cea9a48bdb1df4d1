import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { Clock, Database, isRehearsed, refuse, type Result, type Settings, SETTINGS } from '../../platform';
import { readSecret } from '../secrets.repository';
import type { Caller } from './caller';
import { refuseToken } from './token-flaws';

const PREFIX = 'rehearsal.';
const TOKEN = /^rehearsal\.([0-9a-z]{6,32})\.(\d{1,15})\.(\d{1,9})\.([\w-]{43})$/;

const SALE_ROUTES = new Set([
  'GET /v1/sales/:id',
  'POST /v1/sales/:id/purchases',
  'GET /v1/sales/:id/purchases/:purchaseId',
  'GET /v1/rooms/:id',
  'POST /v1/rooms/:id/places',
  'GET /v1/rooms/:id/places/me',
  'DELETE /v1/rooms/:id/places/me',
]);
/** Each of these checks for itself that the order is the caller's. */
const ORDER_ROUTES = new Set([
  'GET /v1/orders/:id',
  'PUT /v1/orders/:id/delivery',
  'POST /v1/orders/:id/pay',
  'POST /v1/orders/:id/cancel',
]);

/** What the tokens of one rehearsal's crowd are made from. */
export interface RehearsalKey {
  id: string;
  expiresAtMs: number;
  key: string;
}

const sign = (key: string, text: string) => createHmac('sha256', key).update(text).digest('base64url');

export const isRehearsalToken = (token: string) => token.startsWith(PREFIX);

export const rehearsalUserId = (id: string, person: number | string) => `rehearsal-${id}-${person}`;

export function signRehearsalToken({ id, expiresAtMs, key }: RehearsalKey, person: number): string {
  return `${PREFIX}${id}.${expiresAtMs}.${person}.${sign(key, String(person))}`;
}

/** The tokens of a rehearsal's crowd. One names no real user, and is good only for buying in that rehearsal's sale. */
@Injectable()
export class RehearsalTokens implements OnModuleInit {
  /** There is none while rehearsals are off. */
  private secret?: string;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.settings.rehearsals === 'on')
      this.secret = await this.database.session((sql) => readSecret(sql, 'rehearsal'));
  }

  keyOf(id: string, expiresAtMs: number): string | undefined {
    return this.secret && sign(this.secret, `${id}.${expiresAtMs}`);
  }

  verify(token: string, { method, routeOptions, params }: FastifyRequest): Result<Caller> {
    const [, saleId = '', expiresAtMs, person = '', signature] = TOKEN.exec(token) ?? [];
    if (!signature) return refuseToken('malformed');
    const key = this.keyOf(saleId, Number(expiresAtMs));
    if (!key) return refuse('forbidden', 'This process does not have REHEARSALS=on.');
    if (!timingSafeEqual(Buffer.from(signature), Buffer.from(sign(key, person))))
      return refuseToken('bad_signature');
    if (Number(expiresAtMs) <= this.clock.now().getTime()) return refuseToken('expired');

    const [route, { id }] = [`${method} ${routeOptions.url}`, params as { id?: string }];
    const isOwn = SALE_ROUTES.has(route) ? id === saleId : ORDER_ROUTES.has(route) && isRehearsed(id);
    return isOwn
      ? { userId: rehearsalUserId(saleId, person), groups: [] }
      : refuse('forbidden', "This token is only for its rehearsal's sale.");
  }
}
