import http from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { type Call, NO_ANSWER, type Reply } from './finish';

const TIMEOUT_MS = 15_000;

/** Sends calls to one address, over connections that it keeps. `fetch` would take several times the CPU. */
export class Sender {
  /** Why the last call that got no answer got none. */
  lastFailure?: string;
  private readonly protocol: typeof http | typeof https;
  private readonly options: http.RequestOptions & { agent: http.Agent };
  private readonly basePath: string;

  constructor(url: URL, timeout = TIMEOUT_MS) {
    const { hostname, port } = urlToHttpOptions(url);
    this.protocol = url.protocol === 'https:' ? https : http;
    const agent = new this.protocol.Agent({ keepAlive: true, maxFreeSockets: Infinity, timeout });
    this.options = { hostname, port, agent };
    this.basePath = url.pathname.replace(/\/$/, '');
  }

  send({ method = 'POST', path, key, asked, respondAsync }: Call, token: string): Promise<Reply> {
    const headers: http.OutgoingHttpHeaders = { authorization: `Bearer ${token}` };
    if (key) headers['idempotency-key'] = key;
    if (asked) headers['content-type'] = 'application/json';
    if (respondAsync) headers.prefer = 'respond-async';
    return new Promise((resolve) => {
      const fail = (error: NodeJS.ErrnoException) => {
        this.lastFailure = error.code ?? error.message;
        resolve(NO_ANSWER);
      };
      const request = this.protocol.request({ ...this.options, method, path: this.basePath + path, headers });
      request.on('error', fail).on('timeout', () => request.destroy(new Error('it timed out')));
      request.on('response', (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
        response.on('error', fail).on('end', () => resolve(replyOf(response.statusCode ?? 0, jsonIn(text))));
      });
      request.end(typeof asked === 'string' ? asked : asked && JSON.stringify(asked));
    });
  }

  /** Calls that are under way get no answer. */
  close(): void {
    this.options.agent.destroy();
  }
}

export function replyOf(status: number, body: unknown): Reply {
  if (status < 400) return { status, body };
  const { code, detail, retryAfterSeconds } = (body ?? {}) as Partial<Reply>;
  return { status, code, detail, retryAfterSeconds };
}

/** A proxy may answer with a page of its own. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
