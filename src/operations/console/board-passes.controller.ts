import { Controller, Delete, Get, Header, HttpCode, Req, Res } from '@nestjs/common';
import { ApiExcludeEndpoint } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { For, Route } from '../../platform';
import { BoardPasses } from './board-passes';

@Controller()
export class BoardPassesController {
  constructor(private readonly passes: BoardPasses) {}

  /** It changes nothing on the server, so it is a GET, which a read-only token may send. */
  @Get('v1/admin/queues/pass')
  @For('admin')
  @Route({
    summary: "Trade the token for a cookie that opens the console's queues for an hour",
    statuses: [204],
  })
  @Header('cache-control', 'no-store')
  grant(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('set-cookie', this.passes.grant(request));
  }

  @Delete('console/pass')
  @For('anyone')
  @ApiExcludeEndpoint()
  @HttpCode(204)
  withdraw(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): void {
    reply.header('set-cookie', this.passes.withdraw(request));
  }
}
