import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import type { Sql } from '../../platform';
import type { Action } from './action.entity';
import { ActionsRepository } from './actions.repository';

/** Only another request about the same target can undo these, so asking twice in a row changes nothing. */
const STAYS_DONE =
  /:\w+\/(pause|resume|close|cancel|expire|end|approve|reject|complete|coupons)$|:releaseId$/;
/** The same holds for these, unless one of `WIDE_CHANGES` came in between. */
const EDIT =
  /^PATCH \/v1\/admin\/(sales|promotions|packets|rains)\/|\/postpone$|\/blocklist\/:userId$|^DELETE .*\/payee$/;
/** They change more than their own target. */
const WIDE_CHANGES = '/(sales|promotions)/:id(/postpone|/slots)?$|/imports$|/blocklist$|/take-back$';
/** They may undo a request that names no target. */
const UNDO_WIDE_CHANGES = `${WIDE_CHANGES}|/blocklist/:userId$`;
const IMPORT = /\/imports$|^qiang import$/;
/** Bounds the searches that no index by target serves. A retry comes sooner. */
const RETRY_WINDOW_MS = 600_000;

/** Tells which actions only asked again for what an earlier one did. If that is not sure, an action counts as a change. */
@Injectable()
export class Repeats {
  private readonly creating = new Set<string>();

  constructor(
    host: HttpAdapterHost,
    private readonly actions: ActionsRepository,
  ) {
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', ({ url, config }) => {
      if (config?.repeatsWith200) this.creating.add(url);
    });
  }

  async isRepeat(sql: Sql, action: Action): Promise<boolean> {
    const { method, route, status, retryDigest } = action;
    if (!isSuccess(action)) return false;
    if (this.creating.has(route)) return status === 200;
    if (isImportOfNothing(action)) return true;
    const since = new Date(action.createdAt.getTime() - RETRY_WINDOW_MS);
    // Its path names no target, or the log does not keep that.
    if (!route.includes(':') || action.params === '{}') {
      const earlier = retryDigest === null ? undefined : await this.actions.lastTry(sql, action, since);
      return !!earlier && !(await this.actions.hasAnyBetween(sql, earlier, action, UNDO_WIDE_CHANGES));
    }

    const last = await this.actions.lastBefore(sql, action);
    if (!last || !isSuccess(last) || nameOf(last) !== nameOf(action)) return false;
    const isRetry = retryDigest !== null && last.retryDigest === retryDigest;
    if (!isRetry && !haveSameBody(last, action)) return false;
    if (STAYS_DONE.test(route)) return true;
    if (!EDIT.test(`${method} ${route}`)) return isRetry;
    if (last.createdAt < since) return false;
    return !(await this.actions.hasAnyBetween(sql, last, action, WIDE_CHANGES));
  }
}

const isSuccess = ({ status }: Action) => status !== null && status < 400;

/** An import is answered 200 if all its sales were there. It has then changed nothing, unless it may edit them. */
const isImportOfNothing = ({ route, status, params }: Action) =>
  IMPORT.test(route) && status === 200 && !/"(dryRun|edit)":"?true/.test(params ?? '');

const nameOf = ({ method, route, params }: Action) => `${method} ${route} ${params}`;

/** Bodies of which a part was hidden or cut may differ there. */
const haveSameBody = (a: Action, b: Action) =>
  (a.body ?? '{}') === (b.body ?? '{}') && !/\[hidden\]|…/.test(a.body ?? '');
