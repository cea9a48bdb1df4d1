import { STATUS_CODES } from 'node:http';
import { groupBy } from '../collections';
import type { OperatorRole } from '../config/operator-roles';
import { type Callers, EVERY_OPERATOR } from '../http/callers';
import { REQUEST_ID_PATTERN } from '../http/request-id';
import { type Code, PROBLEMS } from '../refusal';
import { exampleOf, PENDING } from './examples';
import { resolve, type Schema, type Schemas } from './schemas';

type Content = Record<string, { schema?: Schema; example?: unknown; examples?: object }>;

export interface Operation {
  description?: string;
  parameters: { name: string; in: string; required?: boolean; schema?: Schema }[];
  requestBody?: { required?: boolean; description?: string; content: Content };
  responses: Record<string, { description: string; content?: Content; headers?: object }>;
  security?: Record<string, string[]>[];
  'x-refusals'?: Code[];
  'x-callers'?: Callers;
  'x-roles'?: OperatorRole[];
  'x-body-limit'?: { bytes: number; values?: number };
}

const RETRY_AFTER = { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } };

export const SHARED_HEADERS = {
  RequestId: {
    description: `The request's own \`X-Request-Id\` if that matches \`${REQUEST_ID_PATTERN.source}\`, or else a new one.`,
    schema: { type: 'string' },
  },
};

/** Adds what follows from the conventions: the token, path parameters, every error code, and examples. */
export function completeOperation(path: string, operation: Operation, schemas: Schemas): void {
  const callers = operation['x-callers'];
  const scheme = Array.isArray(callers) ? 'operator' : callers === 'user' ? 'user' : undefined;
  if (Array.isArray(callers)) {
    operation['x-roles'] = callers;
    operation.description = `Roles: ${callers.map((role) => `\`${role}\``).join(', ')}.`;
  }
  operation.security = scheme ? [{ [scheme]: [] }] : [];
  for (const [, name = ''] of path.matchAll(/\{(\w+)\}/g)) {
    if (operation.parameters.some((each) => each.name === name && each.schema?.enum)) continue;
    operation.parameters = operation.parameters.filter((each) => each.in !== 'path' || each.name !== name);
    operation.parameters.push({ name, in: 'path', required: true, schema: { type: 'string' } });
  }

  const { requestBody, responses, 'x-body-limit': limit } = operation;
  if (requestBody && limit)
    requestBody.description = `At most ${limit.bytes} bytes${limit.values ? ` and ${limit.values} JSON values` : ''}.`;
  const body = requestBody?.content['application/json']?.schema;
  if (body) requestBody.required = resolve(body, schemas).required !== undefined;
  addExamples(requestBody?.content, schemas);
  for (const [status, response] of Object.entries(responses)) {
    response.description ||= STATUS_CODES[status] ?? '';
    addExamples(response.content, schemas, status === '202' ? PENDING : undefined);
  }

  for (const [status, codes] of groupBy(codesOf(path, operation, scheme), (code) => PROBLEMS[code][0])) {
    const examples = Object.fromEntries(
      codes.map((code) => [code, { $ref: `#/components/examples/${code}` }]),
    );
    responses[status] = {
      description: codes.map((code) => `\`${code}\``).join(', '),
      headers: status === 429 || status === 503 ? RETRY_AFTER : undefined,
      content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' }, examples } },
    };
  }
  for (const response of Object.values(responses))
    response.headers = { ...response.headers, 'X-Request-Id': { $ref: '#/components/headers/RequestId' } };
  delete operation['x-refusals'];
  delete operation['x-callers'];
}

function addExamples(content: Content = {}, schemas: Schemas, values?: object): void {
  for (const medium of Object.values(content))
    medium.example ??= exampleOf(medium.schema ?? {}, schemas, values);
}

function codesOf(path: string, operation: Operation, scheme: string | undefined): Set<Code> {
  const { parameters, requestBody, 'x-refusals': own = [], 'x-roles': roles } = operation;
  const when = (condition: unknown, ...codes: Code[]) => (condition ? codes : []);
  return new Set([
    ...when(
      requestBody ?? parameters.some((each) => each.in === 'query' || each.name === 'userId'),
      'validation_failed',
    ),
    ...when(scheme, 'unauthenticated'),
    ...when(roles && (requestBody ?? roles.length < EVERY_OPERATOR.length), 'forbidden'),
    ...when(path.includes('{id}'), 'not_found'),
    ...when(requestBody, 'too_large'),
    ...own,
    ...when(!path.startsWith('/health/'), 'internal_error', 'try_again'),
  ]);
}
