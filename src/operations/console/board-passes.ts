import { Inject, Injectable } from '@nestjs/common';
import { createSigner, createVerifier } from 'fast-jwt';
import type { FastifyRequest } from 'fastify';
import { createHmac } from 'node:crypto';
import { type Settings, SETTINGS } from '../../platform';

export const BOARD_PATH = '/console/queues';

const COOKIE = 'qiang_queues';
const LIFE_SECONDS = 3_600;

/**
 * A browser cannot add a header when it follows a link, so an admin token is traded for a pass in a cookie.
 * The pass shows the queues and opens nothing else. Any change to the admin tokens or their roles voids all passes.
 */
@Injectable()
export class BoardPasses {
  private readonly sign: (claims: object) => string;
  private readonly verify: (pass: string) => unknown;

  constructor(@Inject(SETTINGS) { adminToken, operatorTokens, readOnlyTokens, operatorRoles }: Settings) {
    const tokens = JSON.stringify([adminToken, operatorTokens, readOnlyTokens, operatorRoles]);
    const key = createHmac('sha256', tokens).update(BOARD_PATH).digest('hex');
    this.sign = createSigner({ key, algorithm: 'HS256', expiresIn: LIFE_SECONDS * 1_000 });
    this.verify = createVerifier({ key, algorithms: ['HS256'], requiredClaims: ['exp'] });
  }

  /** The `Set-Cookie` that gives a browser a pass. */
  grant(request: FastifyRequest): string {
    return cookie(request, this.sign({}), LIFE_SECONDS);
  }

  /** The `Set-Cookie` that makes a browser forget its pass. */
  withdraw(request: FastifyRequest): string {
    return cookie(request, '', 0);
  }

  admits(request: FastifyRequest): boolean {
    const pair = request.headers.cookie?.split('; ').find((each) => each.startsWith(`${COOKIE}=`));
    try {
      return Boolean(this.verify(pair?.slice(COOKIE.length + 1) ?? ''));
    } catch {
      return false;
    }
  }
}

function cookie(request: FastifyRequest, value: string, lifeSeconds: number): string {
  const secure = request.protocol === 'https' ? '; Secure' : '';
  return `${COOKIE}=${value}; Path=${BOARD_PATH}; Max-Age=${lifeSeconds}; HttpOnly; SameSite=Strict${secure}`;
}
