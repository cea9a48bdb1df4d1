import { Module } from '@nestjs/common';
import { AccessModule } from '../access';
import { GateModule } from '../gate';
import { atMost, type Feature } from '../platform';
import { WalletsModule } from '../wallets';
import { TakeBacksController } from './take-backs.controller';
import { TakeBacksService } from './take-backs.service';

const WITHIN_WINNINGS = atMost(
  'taken_back_within_winnings',
  't.id',
  `(SELECT COALESCE(SUM(e.amount), 0) FROM ledger_entries e FORCE INDEX (by_account)
    WHERE e.account = 'wallet' AND e.holder = t.holder AND e.number < t.number AND e.packetId <=> t.packetId
      AND e.rainId <=> t.rainId AND e.kind IN ('packet_claimed', 'rain_won', 'taken_back'))`,
  '-t.amount',
  `ledger_entries t WHERE t.account = 'wallet' AND t.kind = 'taken_back' AND @only(t.holder)`,
);

@Module({
  imports: [AccessModule, GateModule, WalletsModule],
  controllers: [TakeBacksController],
  providers: [TakeBacksService],
})
class TakeBacksModule {}

export const TAKE_BACKS: Feature = {
  module: TakeBacksModule,
  audits: [{ kind: 'wallet', rules: [WITHIN_WINNINGS] }],
};
