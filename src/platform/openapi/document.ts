import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import type { FastifyInstance } from 'fastify';
import { declareRoutes } from '../http/callers';
import { PROBLEM_EXAMPLES } from './examples';
import { completeOperation, type Operation, SHARED_HEADERS } from './operation';
import { markIntegers, PROBLEM_SCHEMA, type Schema, type Schemas, sortEnums } from './schemas';

const DESCRIPTION = `Flash sales and red packets for a host application.

Money is an integer of minor units. Times are RFC 3339, and need an offset on input. An absent value is \`null\` in an answer. In a request, leave it out unless the field is nullable.
Errors are \`application/problem+json\` with a stable \`code\`. Clients must tolerate new fields, codes, enum values and event types.
Any request may carry \`X-Request-Id\` and \`traceparent\`.`;

const VARIANTS = new Map<string, Schema[]>();

/** Makes a view one of several shapes, which Nest's decorators cannot say of a class. */
export const OneOf =
  (variants: Schema[]): ClassDecorator =>
  ({ name }) =>
    void VARIANTS.set(name, variants);

export function describeApi(app: INestApplication): OpenAPIObject {
  const outline = new DocumentBuilder()
    .setTitle('Qiang')
    .setVersion('1')
    .setDescription(DESCRIPTION)
    .setLicense('MIT', 'https://opensource.org/license/mit')
    .addBearerAuth({ type: 'http', description: 'A JWT from the host, with `sub` and `exp`.' }, 'user')
    .addBearerAuth({ type: 'http', bearerFormat: 'opaque', description: 'An admin token.' }, 'operator')
    .build();
  const document = SwaggerModule.createDocument(app, outline, {
    operationIdFactory: (controller, method) => `${controller.replace(/Controller$/, '')}_${method}`,
  });

  const schemas = { ...document.components?.schemas, Problem: PROBLEM_SCHEMA } as Schemas;
  sortEnums(schemas);
  for (const [name, oneOf] of VARIANTS) schemas[name] = { ...schemas[name], oneOf };
  for (const [path, operations] of Object.entries(document.paths)) {
    for (const operation of Object.values(operations) as Operation[])
      completeOperation(path, operation, schemas);
  }
  markIntegers([schemas, document.paths]);
  return {
    ...document,
    components: { ...document.components, schemas, headers: SHARED_HEADERS, examples: PROBLEM_EXAMPLES },
  };
}

export function serveDocs(app: INestApplication): void {
  const fastify = app.getHttpAdapter().getInstance() as FastifyInstance;
  for (const prefix of ['/docs', '/openapi.json']) declareRoutes(fastify, prefix, 'anyone');
  SwaggerModule.setup('docs', app, () => describeApi(app), {
    jsonDocumentUrl: 'openapi.json',
    // The YAML form would be written anew for each request, and needs no token.
    raw: ['json'],
    customSiteTitle: 'Qiang API',
    // Swagger UI would otherwise send the document's address to a public validator.
    swaggerOptions: { validatorUrl: null },
  });
}
