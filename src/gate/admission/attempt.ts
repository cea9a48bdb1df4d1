import { applyDecorators } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { Caller } from '../../access';
import {
  checked,
  type Code,
  Configured,
  type Dto,
  idOf,
  present,
  type Refusal,
  refuse,
} from '../../platform';

/** A request to claim from a packet or to buy from a sale. */
export interface Attempt<Body> {
  caller: Caller;
  subjectId: string;
  body: Body;
  /** It waits for the commit unless it says `Prefer: respond-async`. */
  wait: boolean;
  request: Pick<FastifyRequest, 'isRejectionStored'>;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    operation?: string;
  }
  interface FastifyRequest {
    /** Settlement has stored its refusal, so that must not be recorded for the user a second time. */
    isRejectionStored?: boolean;
  }
}

/** Counts a route's answers and their times in the metrics, under the label `operation`. */
export const CountedAs = (operation: string) => Configured({ operation });

/** For a `@FastRoute` that reads its request with `attemptOf`. */
export function TakesAttempt(operation: string): MethodDecorator {
  const description = '`respond-async` answers 202 without waiting for the commit.';
  return applyDecorators(CountedAs(operation), ApiHeader({ name: 'Prefer', required: false, description }));
}

export function attemptOf<Body extends object>(request: FastifyRequest, type: Dto<Body>): Attempt<Body> {
  const [subjectId, body] = [idOf(request), checked(type, request.body)];
  const { prefer } = request.headers;
  const wait = prefer === undefined || !/(^|,)\s*respond-async\s*($|[,;])/i.test(String(prefer));
  return { caller: present(request.caller), subjectId, body, wait, request };
}

/** The gate cannot tell a challenge's solution that was bad, `proved: false`, from one that was missing. */
export function gateRefusal(reason: Code, { proved }: { proved?: boolean }): Refusal {
  return refuse(reason === 'challenge_required' && proved === false ? 'challenge_failed' : reason);
}
