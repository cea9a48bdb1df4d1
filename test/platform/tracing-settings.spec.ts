import { badTracingSettings, tracingProtocolOf } from '../../src/platform/config/tracing-settings';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

it.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: 'sales', OTEL_EXPORTER_OTLP_ENDPOINT: '' }, undefined],
  [{ ...ON, OTEL_SDK_DISABLED: 'TRUE', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined],
  [{ ...ON, OTEL_TRACES_EXPORTER: 'none' }, undefined],
  [ON, 'http/protobuf'],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http/protobuf'],
  [
    { ...ON, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' },
    'http/json',
  ],
])('reads %j as the protocol %s', (env, protocol) => {
  expect([tracingProtocolOf(env), badTracingSettings(env)]).toEqual([protocol, []]);
});

it.each([
  ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'collector:4318'],
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc'],
  ['OTEL_TRACES_EXPORTER', 'zipkin'],
])('refuses %s=%s', (name, value) => {
  expect(badTracingSettings({ ...ON, [name]: value })).toEqual([expect.stringContaining(`${name} must be`)]);
});
