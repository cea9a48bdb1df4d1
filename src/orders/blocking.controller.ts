import { Body, Controller, Post, Put } from '@nestjs/common';
import { OperatorName, OwnBulkhead } from '../access';
import { For, Refusal, Route, UserIdParam } from '../platform';
import { BlockingService } from './blocking.service';
import { BlockDto, BlockManyDto } from './orders.dto';
import { BlockingView } from './orders.view';

@Controller('v1/admin/blocklist')
export class BlockingController {
  constructor(private readonly blocking: BlockingService) {}

  @Put(':userId')
  @For('support')
  @OwnBulkhead()
  @Route({
    summary: 'Stop a user from claiming, buying and sending packets',
    statuses: [204],
    refuses: ['invalid_state'],
  })
  async block(@UserIdParam() userId: string, @Body() dto: BlockDto, @OperatorName() operator: string) {
    const result = await this.blocking.block([userId], dto, operator);
    return result instanceof Refusal ? result : undefined;
  }

  @Post()
  @For('support')
  @OwnBulkhead()
  @Route({ summary: 'Block many users at once', returns: BlockingView, refuses: ['invalid_state'] })
  blockMany(@Body() dto: BlockManyDto, @OperatorName() operator: string) {
    return this.blocking.block(dto.userIds, dto, operator);
  }
}
