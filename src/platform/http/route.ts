import { applyDecorators, HttpCode, type Type } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum';
import {
  ApiExtension,
  ApiExtraModels,
  ApiHeader,
  ApiOperation,
  ApiResponse,
  getSchemaPath,
} from '@nestjs/swagger';
import type { Code } from '../refusal';
import { JsonBody } from './json-body';
import type { Dto } from './dto';
import { Configured } from './route-config';

declare module 'fastify' {
  interface FastifyContextConfig {
    long?: boolean;
    /** Its body is personal data. The action log shows the values of these fields, and only the names of the others. */
    loggedFields?: string[];
    /** It answers 201 the first time, and 200 to a repeat, which changes nothing. */
    repeatsWith200?: boolean;
  }
}

export interface RouteDescription {
  summary: string;
  /** A view, or `[view]` for a page of them. */
  returns?: Type | [Type];
  /** Whether its answer can be long, so that users' reads of it are paced. A page always can. */
  long?: boolean;
  /** The statuses of success. The first is the one sent unless the route returns an `Answer`. */
  statuses?: number[];
  /** Whether it needs an `Idempotency-Key`, and so answers 201 the first time and 200 after. */
  keyed?: boolean;
  /** Whether it tells a repeat in the same way with no key. */
  repeats?: boolean;
  /** The refusals particular to this route. */
  refuses?: Code[];
}

/** Sets a route's status, limits its `@Body()`, and describes it for OpenAPI. */
export function Route(options: RouteDescription): MethodDecorator {
  const { summary, returns, keyed, repeats = keyed, refuses = [] } = options;
  const { statuses = repeats ? [201, 200] : [200] } = options;
  const keyRefusals: Code[] = keyed ? ['idempotency_key_required', 'idempotency_key_reused'] : [];
  return applyDecorators(
    HttpCode(statuses[0] ?? 200),
    Configured({ long: options.long ?? Array.isArray(returns), repeatsWith200: repeats }),
    limitBodyParameter,
    ApiOperation({ summary }),
    ApiExtension('x-refusals', [...refuses, ...keyRefusals]),
    ApiExtraModels(...[returns ?? []].flat()),
    ...statuses.map((status) => ApiResponse({ status, ...(returns && { schema: schemaOf(returns) }) })),
    ...(keyed ? [ApiHeader({ name: 'Idempotency-Key', required: true })] : []),
  );
}

const limitBodyParameter: MethodDecorator = (prototype, method, descriptor) => {
  const sources = (Reflect.getMetadata(ROUTE_ARGS_METADATA, prototype.constructor, method) ?? {}) as object;
  const types = (Reflect.getMetadata('design:paramtypes', prototype, method) ?? []) as Dto[];
  const body = types.find((_, index) => `${RouteParamtypes.BODY}:${index}` in sources);
  if (body) JsonBody(body)(prototype, method, descriptor);
};

function schemaOf(returns: Type | [Type]) {
  if (!Array.isArray(returns)) return { $ref: getSchemaPath(returns) };
  return {
    type: 'object',
    required: ['items', 'nextCursor'],
    properties: {
      items: { type: 'array', items: { $ref: getSchemaPath(returns[0]) } },
      nextCursor: { type: 'string', nullable: true },
    },
  };
}
