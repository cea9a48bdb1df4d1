import { Controller, Delete, Get, Header, HttpCode, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { For } from '../../platform';
import { BoardPasses } from './board-passes';

@ApiExcludeController()
@Controller()
export class BoardPassesController {
  constructor(private readonly passes: BoardPasses) {}

  /** It changes nothing on the server, so it is a GET, which a read-only token may send. */
  @Get('v1/admin/queues/pass')
  @For('admin')
  @HttpCode(204)
  @Header('cache-control', 'no-store')
  grant(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('set-cookie', this.passes.grant(request));
  }

  @Delete('console/pass')
  @For('anyone')
  @HttpCode(204)
  withdraw(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('set-cookie', this.passes.withdraw(request));
  }
}
