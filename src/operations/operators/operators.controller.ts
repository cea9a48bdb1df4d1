import { Controller, Get, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { For, Route } from '../../platform';
import { ActionLogService } from './action-log.service';
import { ActionsQuery } from './operators.dto';
import { ActionView, OperatorView } from './operators.view';

@Controller('v1/admin')
export class OperatorsController {
  constructor(private readonly log: ActionLogService) {}

  @Get('me')
  @For('operator')
  @Route({ summary: 'Whose admin token this is', returns: OperatorView })
  me(@Req() request: FastifyRequest) {
    return request.operator;
  }

  @Get('actions')
  @For('admin')
  @Route({ summary: 'Every change that an operator asked for', returns: [ActionView] })
  actions(@Query() query: ActionsQuery) {
    return this.log.list(query);
  }
}
