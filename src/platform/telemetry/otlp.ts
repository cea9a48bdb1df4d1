import { Logger } from '@nestjs/common';
import {
  defaultTextMapGetter,
  diag,
  DiagLogLevel,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { Counter } from 'prom-client';
import type { Role } from '../config/role';
import { withDeadline } from '../deadline';
import { Allowance } from './allowance';
import { type Recorder, type Recording, recordWith, type SpanStart } from './tracing';

const LAST_EXPORT_MS = 1_000;
const KINDS = { server: SpanKind.SERVER, client: SpanKind.CLIENT, internal: SpanKind.INTERNAL };

const logger = new Logger('Tracing');
const propagator = new W3CTraceContextPropagator();
const untraced = new Counter({
  name: 'qiang_untraced_requests_total',
  help: 'Requests that were not offered to the sampler, because TRACES_PER_SECOND was reached.',
});

/**
 * Sends spans to a collector, and returns how to stop. This file is loaded only when tracing is on. The SDK reads the
 * endpoint, the headers, the sampler and its queue's bounds from the environment by itself.
 */
export function exportSpans(protocol: string, role: Role, perSecond: number): () => Promise<void> {
  reportTrouble();
  const exporter = protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter();
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'qiang', 'qiang.role': role }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  recordWith(limited(provider.getTracer('qiang'), perSecond));
  return () => withDeadline(provider.shutdown(), LAST_EXPORT_MS, 'It').catch(warnOfExport);
}

/**
 * Anyone can send a `traceparent` that asks to be sampled. Requests that lead to no other work, such as those with
 * no token, are counted apart, so that a flood of them leaves room for purchases.
 */
function limited(tracer: Tracer, perSecond: number): Recorder {
  const [leading, others] = [new Allowance(perSecond), new Allowance(perSecond)];
  return (start, leadsOn) => {
    if (start.kind !== 'server') return record(tracer, start);
    const allowance = leadsOn ? leading : others;
    if (allowance.isSpent) return void untraced.inc();
    const recording = record(tracer, start);
    if (recording) allowance.use();
    return recording;
  };
}

function record(tracer: Tracer, { name, kind, parent, startedMs }: SpanStart): Recording | undefined {
  const context = propagator.extract(ROOT_CONTEXT, { traceparent: parent }, defaultTextMapGetter);
  const span = tracer.startSpan(name, { kind: KINDS[kind], startTime: startedMs }, context);
  if (!span.isRecording()) return undefined;
  const { traceId, spanId } = span.spanContext();
  return {
    traceparent: `00-${traceId}-${spanId}-01`,
    end(attributes) {
      if (attributes['error.type']) span.setStatus({ code: SpanStatusCode.ERROR });
      span.setAttributes(attributes).end(performance.now());
    },
  };
}

/** The SDK is silent by default. What follows its message is left out, since that may be a collector's whole answer. */
function reportTrouble(): void {
  const warn = (message: string) => logger.warn(message);
  diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  setGlobalErrorHandler(warnOfExport);
}

function warnOfExport(error: unknown): void {
  const { code, message } = error as NodeJS.ErrnoException;
  logger.warn(`The collector did not take some spans: ${code ?? message}`);
}
