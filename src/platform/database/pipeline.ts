import type { QueryRunner } from 'typeorm';

/** Keeps a message well within `max_allowed_packet`. */
const MAX_HELD_CHARACTERS = 1_000_000;

/**
 * Sends statements to MySQL in order, and as many as it can in one message. In a rush each round trip
 * waits for a long turn of the event loop while row locks are held, so their number decides the speed.
 * MySQL stops at the first statement that fails, and everyone in that message gets its error.
 */
export class Pipeline {
  private held: string[] = [];
  private heldCharacters = 0;
  private sending?: Promise<unknown[]>;

  constructor(private readonly runner: QueryRunner) {}

  /** Statements that are asked for without an `await` between them share a message. */
  async ask<T>(statement: string): Promise<T> {
    const place = this.held.push(statement) - 1;
    return (await this.sendSoon())[place] as T;
  }

  /** Keeps a statement whose result nobody needs for the next message, which is where it would fail. */
  async hold(statement: string): Promise<void> {
    this.held.push(statement);
    this.heldCharacters += statement.length;
    if (this.heldCharacters > MAX_HELD_CHARACTERS) await this.flush();
  }

  async flush(): Promise<void> {
    if (this.held.length > 0) await this.sendSoon();
  }

  /** Drops what was never sent. */
  discard(): void {
    this.held = [];
    this.heldCharacters = 0;
  }

  private sendSoon(): Promise<unknown[]> {
    return (this.sending ??= Promise.resolve().then(() => this.send()));
  }

  private async send(): Promise<unknown[]> {
    const statements = this.held;
    this.discard();
    this.sending = undefined;
    const results: unknown = await this.runner.query(statements.join(';\n'));
    return statements.length === 1 ? [results] : (results as unknown[]);
  }
}
