/** What a client of the OpenAPI document `was` could no longer rely on under `now`, a sentence for each. */
export function breachesOf(was, now) {
  const operations = [inlined(was.paths, was), inlined(now.paths, now)].map(operationsOf);
  return [...each('', ...operations, operationBreaches)].map((breach) => breach.trim());
}

/** Reports the members of `was` that `now` lacks, and compares the others. */
function* each(at, was = {}, now = {}, compare = () => []) {
  for (const name of Object.keys(was)) {
    if (Object.hasOwn(now, name)) yield* compare(`${at} ${name}`, was[name], now[name]);
    else yield `${at} ${name} is gone`;
  }
}

function* operationBreaches(at, was, now) {
  const [before, after] = [was, now].map(parametersOf);
  yield* each(at, before, after, requestBreaches);
  for (const [name, { required }] of Object.entries(after))
    if (required && !before[name]?.required) yield `${at} ${name} became required`;

  yield* each(`${at} body`, was.requestBody?.content, now.requestBody?.content, requestBreaches);
  if (now.requestBody?.required && !was.requestBody?.required) yield `${at} body became required`;

  yield* each(`${at} status`, was.responses, now.responses, responseBreaches);
}

function requestBreaches(at, was, now) {
  return schemaBreaches(at, was.schema, now.schema, 'request');
}

function* responseBreaches(at, was, now) {
  const compare = (at, was, now) => schemaBreaches(at, was.schema, now.schema, 'response');
  yield* each(`${at} header`, was.headers, now.headers, compare);
  yield* each(at, was.content, now.content, compare);
  yield* each(`${at} code`, codesOf(was), codesOf(now));
}

function* schemaBreaches(at, was = {}, now = {}, side) {
  const isRequest = side === 'request';
  if (typeOf(was) !== typeOf(now)) return yield `${at} changed from ${typeOf(was)} to ${typeOf(now)}`;
  if (isRequest && was.nullable && !now.nullable) yield `${at} may no longer be null`;
  if (!isRequest && !was.nullable && now.nullable) yield `${at} may now be null`;

  if (now.enum) yield* missing(was.enum, now.enum).map((value) => `${at} value ${value} is gone`);
  if (isRequest && now.enum && !was.enum) yield `${at} takes only some values`;

  const compare = (at, was, now) => schemaBreaches(at, was, now, side);
  yield* each(`${at} field`, was.properties, now.properties, compare);
  if (was.items) yield* compare(`${at} item`, was.items, now.items);
  if (was.additionalProperties)
    yield* compare(`${at} member`, was.additionalProperties, now.additionalProperties);

  if (isRequest) {
    for (const name of missing(now.required, was.required)) yield `${at} field ${name} became required`;
  } else {
    for (const name of missing(was.required, now.required))
      if (now.properties?.[name]) yield `${at} field ${name} became optional`;
  }
}

/** A copy in which each `$ref` and `allOf` is replaced by what it stands for. */
function inlined(node, document) {
  if (Array.isArray(node)) return node.map((item) => inlined(item, document));
  if (node === null || typeof node !== 'object') return node;
  const { $ref, allOf = [], ...own } = node;
  const target = $ref?.split('/').reduce((parent, key) => (key === '#' ? document : parent[key]), undefined);
  const members = Object.entries(own).map(([key, value]) => [key, inlined(value, document)]);
  return Object.assign({}, ...inlined([target, ...allOf], document), Object.fromEntries(members));
}

const operationsOf = (paths) =>
  Object.fromEntries(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
    ),
  );

const parametersOf = ({ parameters = [] }) =>
  Object.fromEntries(parameters.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]));

/** A refusal has one example for each of its codes. */
const codesOf = (response) => response.content?.['application/problem+json']?.examples;

/** An integer's format says how a client should store it, and changes nothing in the JSON. */
const typeOf = ({ type = 'anything', format }) =>
  format && type !== 'integer' ? `${type} (${format})` : type;

const missing = (these = [], from = []) => these.filter((value) => !from.includes(value));
