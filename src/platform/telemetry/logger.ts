import type { LoggerService } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pino, { type Level } from 'pino';
import { Outage } from '../refusal';

const REPEAT_SILENCE_MS = 10_000;
const STARTUP_CHATTER = new Set([
  'InstanceLoader',
  'RoutesResolver',
  'RouterExplorer',
  'NestFactory',
  'NestApplication',
]);

/** Vitess ends an error with the statement and its values, which may be somebody's address. */
const QUOTED_STATEMENT = /(?:: Sql: "| during query: ).*/s;

const withoutStatement = (text: string) => text.replace(QUOTED_STATEMENT, '');

/**
 * Nest's logger, writing one JSON object a line. Log a string, an error, or `{ msg, ...fields }`. More
 * fields may follow it, such as a request's id, and do not make the same trouble news again.
 */
export class JsonLogger implements LoggerService {
  private readonly pino: pino.Logger;
  /** An outage fails every request alike, and is worth one line. */
  private readonly recentTrouble = new LRUCache<string, true>({ max: 200, ttl: REPEAT_SILENCE_MS });

  constructor(level: Level) {
    this.pino = pino({
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    });
  }

  debug(message: unknown, ...rest: unknown[]): void {
    this.write('debug', message, rest);
  }

  log(message: unknown, ...rest: unknown[]): void {
    this.write(STARTUP_CHATTER.has(rest.at(-1) as string) ? 'debug' : 'info', message, rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    if (this.isNews(message)) this.write('warn', message, rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    if (message instanceof Outage) this.warn(message.message, ...rest);
    else if (this.isNews(message)) this.write('error', message, rest);
  }

  private isNews(message: unknown): boolean {
    const text = message instanceof Error ? message.message : JSON.stringify(message);
    if (this.recentTrouble.has(text)) return false;
    this.recentTrouble.set(text, true);
    return true;
  }

  private write(level: Level, message: unknown, rest: unknown[]): void {
    const [more] = rest.filter((each) => typeof each === 'object');
    this.pino[level]({ context: rest.at(-1), ...fieldsOf(message), ...more });
  }
}

export function fieldsOf(message: unknown): object {
  // A driver's error carries the command and its arguments, which may hold a password.
  if (message instanceof Error) {
    const msg = withoutStatement(message.message);
    return { msg, stack: message.stack?.replace(message.message, () => msg) };
  }
  if (typeof message === 'string') return { msg: withoutStatement(message) };
  return typeof message === 'object' ? { ...message } : { msg: message };
}
