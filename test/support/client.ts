import { randomUUID } from 'node:crypto';
import { request } from 'node:http';

/**
 * One caller of the API. Every method resolves with `{ status, headers, body, text }`, and takes the options
 * `key` (the Idempotency-Key: a fresh one by default, none if null), `headers`, and `via` (a process).
 */
export class Client {
  /** `nextUrl` names the process for each request. */
  constructor(private readonly defaults) {}

  get id() {
    return this.defaults.id;
  }

  get token() {
    return this.defaults.token;
  }

  /** The same caller, always talking to one process. */
  via(process) {
    return new Client({ ...this.defaults, nextUrl: () => process.url });
  }

  get(path, options?) {
    return this.send('GET', path, undefined, options);
  }

  post(path, body?, options?) {
    return this.send('POST', path, body, options);
  }

  put(path, body?, options?) {
    return this.send('PUT', path, body, options);
  }

  patch(path, body?, options?) {
    return this.send('PATCH', path, body, options);
  }

  delete(path, options?) {
    return this.send('DELETE', path, undefined, options);
  }

  /** Every item of a list, page after page. */
  async list(path) {
    const items = [];
    const firstPage = `${path}${path.includes('?') ? '&' : '?'}limit=500`;
    for (let page = firstPage; ;) {
      const response = await this.get(page);
      expect(response).toMatchObject({ status: 200 });
      items.push(...response.body.items);
      if (!response.body.nextCursor || response.body.items.length === 0) return items;
      page = `${firstPage}&cursor=${encodeURIComponent(response.body.nextCursor)}`;
    }
  }

  /** A string or a Buffer is sent as it is, so that a test can send malformed JSON. */
  async send(method, path, body?, { key = method === 'POST' ? randomUUID() : null, headers = {}, via } = {}) {
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const allHeaders = {
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...(key !== null && { 'idempotency-key': key }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    };
    const url = via?.url ?? this.defaults.nextUrl();
    const response = await new Promise((resolve, reject) => {
      request(url, { method, path, headers: allHeaders, agent: this.defaults.agent }, resolve)
        .on('error', reject)
        .end(isRaw ? body : JSON.stringify(body));
    });
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = text !== '' && /json/.test(response.headers['content-type']);
    return {
      status: response.statusCode,
      headers: response.headers,
      body: isJson ? JSON.parse(text) : text || undefined,
      text,
    };
  }
}
