import { Body, Controller, Post } from '@nestjs/common';
import { For, IdParam, Route } from '../platform';
import { TakeBackDto } from './take-backs.dto';
import { TakeBacksService } from './take-backs.service';
import { TakeBackView } from './take-backs.view';

const summaryFor = (source: string) =>
  `Block users, and return their unripe winnings of a ${source} to its sender`;

@Controller('v1/admin')
export class TakeBacksController {
  constructor(private readonly takeBacks: TakeBacksService) {}

  @Post('rains/:id/take-back')
  @For('finance')
  @Route({ summary: summaryFor('rain'), returns: TakeBackView, refuses: ['invalid_state'] })
  fromRain(@IdParam() rainId: string, @Body() { userIds }: TakeBackDto) {
    return this.takeBacks.takeBack({ rainId }, userIds);
  }

  @Post('packets/:id/take-back')
  @For('finance')
  @Route({ summary: summaryFor('packet'), returns: TakeBackView, refuses: ['invalid_state'] })
  fromPacket(@IdParam() packetId: string, @Body() { userIds }: TakeBackDto) {
    return this.takeBacks.takeBack({ packetId }, userIds);
  }
}
