import { Body, Controller, Post } from '@nestjs/common';
import { Batched, invalid, Route } from '../../platform';
import { type Caller, User } from '../tokens/caller';
import { ChallengeDto } from './challenges.dto';
import { ChallengesService } from './challenges.service';
import { ChallengeView } from './challenges.view';

@Controller('v1/challenges')
export class ChallengesController {
  constructor(private readonly challenges: ChallengesService) {}

  @Post()
  @Batched()
  @Route({
    summary:
      'A challenge for the caller to solve before claiming a packet, buying from a sale or joining a room',
    returns: ChallengeView,
    statuses: [201],
    refuses: ['blocked', 'rate_limited'],
  })
  issue(@User() caller: Caller, @Body() { packetId, saleId, roomId }: ChallengeDto) {
    const [subjectId, another] = [packetId, saleId, roomId].filter(Boolean);
    if (!subjectId || another)
      return invalid('body', 'malformed', 'must have one of packetId, saleId and roomId');
    return this.challenges.issue(caller.userId, subjectId);
  }
}
