import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const fieldsOf = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** A stand-in for an OTLP collector. It reads JSON, and never answers under `/stalled`. */
class Collector {
  /** Every request: `{ url, headers, body }`. */
  exports = [];
  spans = [];

  server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    this.exports.push({ url: request.url, headers: request.headers, body });
    if (request.url.startsWith('/stalled')) return;
    for (const { resource, scopeSpans } of JSON.parse(body).resourceSpans)
      for (const span of scopeSpans.flatMap(({ spans }) => spans))
        this.spans.push({ ...span, ...fieldsOf(resource.attributes), ...fieldsOf(span.attributes) });
    response.end('{}');
  });

  get url() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  spansOf({ traceId }) {
    return this.spans.filter((span) => span.traceId === traceId);
  }

  /** Each span of a trace, named with its ancestors. `host` is the span that the caller named, and `?` one yet to come. */
  pathsOf(trace) {
    const spans = this.spansOf(trace);
    const pathTo = (id) => {
      const span = spans.find(({ spanId }) => spanId === id);
      return span ? `${pathTo(span.parentSpanId)} > ${span.name}` : id === trace.spanId ? 'host' : '?';
    };
    return spans.map(({ spanId }) => pathTo(spanId));
  }
}

/** Call this before `useQiang`. */
export function useCollector() {
  const collector = new Collector();
  beforeAll(() => once(collector.server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => collector.server.close().closeAllConnections());
  return collector;
}
