import { oneOf, webAddress } from './parsers';

const ENDPOINTS = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'];
const PROTOCOLS = ['OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', 'OTEL_EXPORTER_OTLP_PROTOCOL'];

/** Of the variables that are set, the first counts. The SDK would send to localhost in place of a bad endpoint. */
const CHECKS: [variables: string[], check: (value: string) => unknown][] = [
  [ENDPOINTS, webAddress],
  [PROTOCOLS, oneOf('http/protobuf', 'http/json')],
  [['OTEL_TRACES_EXPORTER'], oneOf('otlp', 'none')],
];

const firstSet = (env: NodeJS.ProcessEnv, variables: string[]) => variables.find((name) => env[name]) ?? '';

/** Nothing while tracing is off. It is on only if the environment names an endpoint or an exporter. */
export function tracingProtocolOf(env: NodeJS.ProcessEnv): string | undefined {
  const { OTEL_SDK_DISABLED: disabled, OTEL_TRACES_EXPORTER: exporter } = env;
  if (disabled?.toLowerCase() === 'true' || exporter === 'none') return undefined;
  if (!exporter && !firstSet(env, ENDPOINTS)) return undefined;
  return env[firstSet(env, PROTOCOLS)] ?? 'http/protobuf';
}

export function badTracingSettings(env: NodeJS.ProcessEnv): string[] {
  if (!tracingProtocolOf(env)) return [];
  return CHECKS.flatMap(([variables, check]) => {
    const variable = firstSet(env, variables);
    try {
      if (variable) check(env[variable] ?? '');
      return [];
    } catch (error) {
      return `${variable} ${(error as Error).message}`;
    }
  });
}
