import { Controller, Get, Query } from '@nestjs/common';
import { For, PageQuery, Route, UserIdParam } from '../platform';
import { AttemptsService } from './attempts.service';
import { AttemptsView } from './attempts.view';

@Controller('v1/admin/users/:userId/attempts')
export class AttemptsController {
  constructor(private readonly attempts: AttemptsService) {}

  @Get()
  @For('support')
  @Route({
    summary: 'How a user was refused in the last seven days, by subject and code',
    returns: AttemptsView,
  })
  list(@UserIdParam() userId: string, @Query() query: PageQuery) {
    return this.attempts.list(userId, query);
  }
}
