import { applyDecorators } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';

declare module 'fastify' {
  interface FastifyContextConfig {
    maxFileBytes?: number;
  }
}

/** The route's body is a file, which it gets as a `Buffer`. The media type and example are only for OpenAPI. */
export function FileBody(mediaType: string, maxFileBytes: number, example: string): MethodDecorator {
  return applyDecorators(
    RouteConfig({ maxFileBytes }),
    ApiConsumes(mediaType),
    ApiBody({
      description: `At most ${maxFileBytes} bytes.`,
      schema: { type: 'string', format: 'binary', example },
    }),
  );
}
