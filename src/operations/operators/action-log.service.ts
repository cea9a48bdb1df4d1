import { Injectable, Logger } from '@nestjs/common';
import {
  Batcher,
  Clock,
  Database,
  isId,
  newId,
  Outage,
  type Page,
  toUserId,
  withDeadline,
} from '../../platform';
import { RefundsRepository } from '../../refunds';
import { abridge } from './abridge';
import type { Action } from './action.entity';
import { ActionsRepository } from './actions.repository';
import type { ActionsQuery } from './operators.dto';
import { actionView, type ActionView } from './operators.view';
import { Repeats } from './repeats';

const MAX_WAITING = 5_000;
/** The change is made by then, so its answer waits no longer than this for the log. */
const COMPLETION_WAIT_MS = 1_000;

export interface Intent {
  operator: string;
  method: string;
  route: string;
  target?: unknown;
  params: object;
  body: unknown;
  retryDigest?: string;
  requestId?: string;
}

export interface ActionAnswer {
  status: number;
  /** The refusal's code. */
  code?: string;
  /** The id of what was answered with, which is the target if the request named none. */
  id?: unknown;
}

@Injectable()
export class ActionLogService {
  private readonly logger = new Logger(ActionLogService.name);
  private readonly writes = new Batcher((actions: Action[]) => this.store(actions), { lanes: 2, size: 200 });

  constructor(
    private readonly database: Database,
    private readonly actions: ActionsRepository,
    private readonly refunds: RefundsRepository,
    private readonly repeats: Repeats,
    private readonly clock: Clock,
  ) {}

  /** Commits the record of a change that is about to be made. If this throws, the change must not be. */
  async begin(intent: Intent): Promise<Action> {
    const action = this.draft(intent);
    await this.write(action);
    return action;
  }

  /** The record of a change, not yet stored. */
  draft({ operator, method, route, target, params, body, retryDigest, requestId }: Intent): Action {
    const createdAt = this.clock.now();
    const id = newId(createdAt);
    return {
      id,
      subjectId: id,
      operator,
      method,
      route,
      target: toUserId(target) ?? null,
      params: abridge(params),
      body: abridge(body),
      retryDigest: retryDigest ?? null,
      requestId: requestId ?? null,
      status: null,
      code: null,
      createdAt,
    };
  }

  /** Never throws: a change that was made must not be answered as a failure. */
  async complete(action: Action, { status, code, id }: ActionAnswer): Promise<void> {
    const target = action.target ?? (isId(id) ? id : null);
    const writing = this.write({ ...action, target, status, code: code ?? null });
    await withDeadline(writing, COMPLETION_WAIT_MS, 'The action log').catch((error: unknown) =>
      this.logger.error(error, { requestId: action.requestId }),
    );
  }

  list(query: ActionsQuery): Promise<Page<ActionView>> {
    const { operator, target, about, requestId } = query;
    return this.database.session(async (sql) => {
      const refundIds = isId(about) ? await this.refunds.idsOfOrder(sql, about) : [];
      const targets = about ? [about, ...refundIds] : undefined;
      const page = await this.actions.pageOf(sql, { operator, target, targets, requestId }, query);
      const views = page.items.map(async (action) =>
        actionView(action, await this.repeats.isRepeat(sql, action)),
      );
      return { ...page, items: await Promise.all(views) };
    });
  }

  private async write(action: Action): Promise<void> {
    if (this.writes.waiting >= MAX_WAITING) throw new Outage('The action log is behind');
    await this.writes.add(action);
  }

  private async store(actions: Action[]): Promise<Action[]> {
    await this.database.transaction((tx) => this.actions.queueSave(tx, actions));
    return actions;
  }
}
