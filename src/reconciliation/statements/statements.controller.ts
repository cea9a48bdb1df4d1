import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { For, Route } from '../../platform';
import { CheckStatementDto } from './statements.dto';
import { StatementsService } from './statements.service';
import { StatementView } from './statements.view';

@Controller('v1/admin/providers/:provider/statements')
export class StatementsController {
  constructor(private readonly statements: StatementsService) {}

  @Get()
  @For('finance')
  @Route({
    summary: "The checks of a provider's books against ours, for the last 60 days that have one",
    returns: [StatementView],
    refuses: ['not_found'],
  })
  list(@Param('provider') provider: string) {
    return this.statements.list(provider);
  }

  @Post()
  @For('finance')
  @Route({ summary: 'Have a worker check a day, or check it again', statuses: [204], refuses: ['not_found'] })
  request(@Param('provider') provider: string, @Body() { day }: CheckStatementDto) {
    return this.statements.request(provider, day);
  }
}
