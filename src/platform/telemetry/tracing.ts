import { AsyncLocalStorage } from 'node:async_hooks';

/** A request that cancels a whole sale's orders would otherwise have a span for each. */
const MAX_SPANS_BELOW = 100;

export type Attributes = Record<string, string | number | undefined>;

export interface SpanStart {
  name: string;
  kind: 'server' | 'client' | 'internal';
  /** A `traceparent`. */
  parent: string | undefined;
  /** By `performance.now()`. */
  startedMs: number;
}

export interface Recording {
  traceparent: string;
  end(attributes: Attributes): void;
}

/** Gives nothing for a span that is not sampled. `leadsOn` says that other work will name it as its parent. */
export type Recorder = (start: SpanStart, leadsOn: boolean) => Recording | undefined;

/** Node slows every promise once this has held a value, so it never does while tracing is off. */
const active = new AsyncLocalStorage<Span | undefined>();
const marks = new WeakMap<object, string>();
let recorder: Recorder | undefined;

export const recordWith = (given: Recorder) => void (recorder = given);

export const isTracing = () => recorder !== undefined;

/**
 * One piece of traced work. It is sampled only when it ends or when other work needs its `traceparent`, so until
 * then a request can still join the trace of its order.
 */
export class Span {
  hasEnded = false;
  private readonly root: Span;
  private recording?: Recording | null;
  private spansBelow = 0;

  constructor(
    private readonly name: string,
    private readonly kind: SpanStart['kind'],
    private parent: Span | string | undefined,
    private readonly startedMs = performance.now(),
  ) {
    this.root = parent instanceof Span ? parent.root : this;
  }

  /** Nothing if it is not sampled. */
  get traceparent(): string | undefined {
    return this.record(true)?.traceparent;
  }

  child(name: string, kind: SpanStart['kind'] = 'internal', startedMs?: number): Span | undefined {
    if (this.root.recording === null || this.root.spansBelow++ >= MAX_SPANS_BELOW) return undefined;
    return new Span(name, kind, this, startedMs);
  }

  /** It has no effect on work that came with a trace of its own. */
  join(traceparent: string): void {
    this.root.parent ??= traceparent;
  }

  /** Attributes leave the deployment, so none may hold a user's text or an error's message. */
  end(attributes: Attributes = {}): void {
    if (!this.hasEnded) this.record(false)?.end(attributes);
    this.hasEnded = true;
  }

  private record(leadsOn: boolean): Recording | null {
    if (this.recording !== undefined) return this.recording;
    const { name, kind, startedMs } = this;
    const parent = this.parent instanceof Span ? this.parent.traceparent : this.parent;
    const isOrphan = this.root !== this && parent === undefined;
    const recording = isOrphan ? undefined : recorder?.({ name, kind, parent, startedMs }, leadsOn);
    return (this.recording = recording ?? null);
  }
}

/** A timer or a loop that a request has started may outlive it, and is then no part of its trace. */
export function currentSpan(): Span | undefined {
  const span = recorder && active.getStore();
  return span?.hasEnded ? undefined : span;
}

/** The `traceparent` to store with work that is done later, or by another process. */
export const currentTrace = () => currentSpan()?.traceparent;

/** Goes on with a stored trace. */
export function resumeTrace(trace: string | null | undefined, name: string, kind: SpanStart['kind']) {
  return recorder && trace ? new Span(name, kind, trace) : undefined;
}

/** Puts a request that came with no `traceparent` into the stored trace of what it is about. */
export function joinTrace(trace: string | null): void {
  if (trace) currentSpan()?.join(trace);
}

/** With no span, `work` is in no trace, whatever its caller is in. */
export function within<T>(span: Span | undefined, work: () => T): T {
  return recorder ? active.run(span, work) : work();
}

/** Runs `work` within the span, and then ends that. */
export function during<T>(
  span: Span | undefined,
  work: () => Promise<T>,
  describe?: (result: T) => Attributes,
): Promise<T> {
  const working = within(span, work);
  if (span)
    working.then(
      (result) => span.end(describe?.(result)),
      (error: unknown) => span.end(failureOf(error)),
    );
  return working;
}

export const failureOf = (error: unknown): Attributes => ({
  'error.type': error instanceof Error ? error.constructor.name : 'Error',
});

/**
 * Remembers whose trace an event or a task belongs to. A batch decides each member within that member's trace, but
 * writes for all of them at once and in none.
 */
export function traced<T extends object>(item: T, trace: string | null | undefined = currentTrace()): T {
  if (recorder && trace) marks.set(item, trace);
  return item;
}

/** What `traced` has remembered, or outside a batch the current trace. */
export const traceOf = (item: object) => recorder && (marks.get(item) ?? currentTrace());
