import { applyDecorators, HttpCode, type Type } from '@nestjs/common';
import {
  ApiExtension,
  ApiExtraModels,
  ApiHeader,
  ApiOperation,
  ApiResponse,
  getSchemaPath,
} from '@nestjs/swagger';
import type { Code } from '../refusal';

export interface RouteOptions {
  summary: string;
  /** A view, or `[view]` for a page of them. */
  returns?: Type | [Type];
  /** The statuses of success. The first is the one sent unless the route returns an `Answer`. */
  statuses?: number[];
  /** Whether it needs an `Idempotency-Key`, and so answers 201 the first time and 200 after. */
  keyed?: boolean;
  /** The refusals particular to this route. */
  refuses?: Code[];
}

/** Sets a route's status and describes it for OpenAPI. */
export function Route(options: RouteOptions): MethodDecorator {
  const { summary, returns, keyed, statuses = keyed ? [201, 200] : [200], refuses = [] } = options;
  const keyRefusals: Code[] = keyed ? ['idempotency_key_required', 'idempotency_key_reused'] : [];
  return applyDecorators(
    HttpCode(statuses[0] ?? 200),
    ApiOperation({ summary }),
    ApiExtension('x-refusals', [...refuses, ...keyRefusals]),
    ApiExtraModels(...[returns ?? []].flat()),
    ...statuses.map((status) => ApiResponse({ status, ...(returns && { schema: schemaOf(returns) }) })),
    ...(keyed ? [ApiHeader({ name: 'Idempotency-Key', required: true })] : []),
  );
}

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
