import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Logger } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { invalid, Outage, type Refusal, refuse } from '../refusal';

/** Carries a refusal out of a pipe or a parser, which have no way to return one. */
export class BadInput extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.code);
  }
}

@Catch()
export class FaultsFilter implements ExceptionFilter {
  private readonly logger = new Logger('Http');

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void reply.send(this.refusalFor(error, reply));
  }

  private refusalFor(error: unknown, { request }: FastifyReply): Refusal {
    if (error instanceof BadInput) return error.refusal;
    const status =
      error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
    if (status === 404) return refuse('not_found');
    if (status === 413) return refuse('too_large', `The limit is ${request.routeOptions.bodyLimit} bytes.`);
    if (status !== undefined && status < 500) return invalid('body', 'malformed', (error as Error).message);
    this.logger.error(error, { requestId: request.id });
    return refuse(error instanceof Outage ? 'try_again' : 'internal_error');
  }
}
