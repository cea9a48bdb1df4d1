import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import { invalid, NumberedPeriodQuery, Route, UserIdParam } from '../platform';
import { ChallengeDto } from './access.dto';
import { BlockView, ChallengeView } from './access.view';
import { BlocklistService } from './blocklist.service';
import { type Caller, User } from './caller';
import { Rushed } from './overload';
import { Screening } from './screening';

@Controller('v1/challenges')
export class ChallengesController {
  constructor(private readonly screening: Screening) {}

  @Post()
  @Rushed()
  @Route({
    summary: 'A challenge for the caller to solve before claiming a packet or buying from a sale',
    returns: ChallengeView,
    statuses: [201],
    refuses: ['blocked', 'rate_limited'],
  })
  issue(@User() caller: Caller, @Body() { packetId, saleId }: ChallengeDto) {
    const subjectId = packetId ?? saleId;
    if (!subjectId || (packetId && saleId)) return invalid('body', 'must have either packetId or saleId');
    return this.screening.challenge(caller, subjectId);
  }
}

/** Blocking can cancel orders, so its routes are with the orders. */
@Controller('v1/admin/blocklist')
export class BlocklistController {
  constructor(private readonly blocklist: BlocklistService) {}

  @Get()
  @Route({ summary: 'The blocked users', returns: [BlockView] })
  list(@Query() query: NumberedPeriodQuery) {
    return this.blocklist.list(query);
  }

  @Delete(':userId')
  @Route({ summary: 'Let a user claim and buy again', statuses: [204] })
  async lift(@UserIdParam() userId: string) {
    await this.blocklist.set([userId], 'lifted');
  }
}
