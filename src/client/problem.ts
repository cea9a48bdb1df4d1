import type { components } from './generated/api';

type Document = components['schemas']['Problem'];

export type FieldError = NonNullable<Document['errors']>[number];

/** A refusal or a fault. With the code `no_answer` Qiang was not heard from, and the status is a proxy's or 0. */
export class Problem extends Error {
  readonly code: Document['code'] | 'no_answer';
  readonly status: number;
  readonly title: string;
  readonly detail: string | undefined;
  readonly errors: FieldError[];
  readonly retryAfterSeconds: number | undefined;
  /** What stands in the way of an erasure. */
  readonly reasons: Document['reasons'];
  /** With `pass_required`: the waiting room. */
  readonly roomId: string | undefined;
  /** Finds the request in Qiang's logs. */
  readonly requestId: string | undefined;
  /** The request's `Idempotency-Key`, for trying again later. */
  key: string | undefined;

  constructor(
    document: Pick<Problem, 'code' | 'status' | 'title'> &
      Partial<Omit<Document, 'code'> & Pick<Problem, 'key'>>,
    options?: ErrorOptions,
  ) {
    const { title, detail, errors = [] } = document;
    const causes = detail ? [detail] : errors.map(({ field, message }) => `${field} ${message}`);
    super([title, ...causes].join(': '), options);
    this.name = 'Problem';
    this.code = document.code;
    this.status = document.status;
    this.title = title;
    this.detail = detail;
    this.errors = errors;
    this.retryAfterSeconds = document.retryAfterSeconds;
    this.reasons = document.reasons;
    this.roomId = document.roomId;
    this.requestId = document.requestId;
    this.key = document.key;
  }

  /** Whether the request may have taken effect all the same. Repeating it with the same key is safe. */
  get isUndecided(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

/** For `.catch()`, where something may not exist. */
export function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof Problem && error.code === 'not_found')) throw error;
}
