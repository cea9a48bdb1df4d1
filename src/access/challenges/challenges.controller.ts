import { Body, Controller, Post } from '@nestjs/common';
import { Batched, For, invalid, Route } from '../../platform';
import { type Caller, User } from '../tokens/caller';
import { ChallengeDto } from './challenges.dto';
import { ChallengesService } from './challenges.service';
import { ChallengeView } from './challenges.view';

@Controller('v1/challenges')
export class ChallengesController {
  constructor(private readonly challenges: ChallengesService) {}

  @Post()
  @For('user')
  @Batched()
  @Route({
    summary:
      'A challenge for the caller to solve before claiming, buying, joining a room or tapping in a round',
    returns: ChallengeView,
    statuses: [201],
    refuses: ['blocked', 'rate_limited'],
  })
  issue(@User() caller: Caller, @Body() { packetId, saleId, roomId, rainId, round }: ChallengeDto) {
    const [subjectId, another] = [packetId, saleId, roomId, rainId].filter(Boolean);
    if (!subjectId || another)
      return invalid('body', 'malformed', 'must have one of packetId, saleId, roomId and rainId');
    if (rainId && !round) return invalid('round', 'required', 'is required with rainId');
    return this.challenges.issue(caller.userId, subjectId, rainId ? round : undefined);
  }
}
