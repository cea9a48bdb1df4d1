import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { BlockedUsers } from './blocklist/blocked-users';
import { BlocklistController } from './blocklist/blocklist.controller';
import { Block, BlockChange, BlocklistHead, BlocklistRevision } from './blocklist/blocklist.entities';
import { BlocklistRepository } from './blocklist/blocklist.repository';
import { BlocklistService } from './blocklist/blocklist.service';
import { ChallengesController } from './challenges/challenges.controller';
import { ChallengesService } from './challenges/challenges.service';
import { RateLimits } from './limits/rate-limits';
import { SharedWindows } from './limits/shared-windows';
import { Overload } from './overload/overload';
import { UserBulkhead } from './overload/user-bulkhead';
import { AdminTokens } from './tokens/admin-tokens';
import { Authentication } from './tokens/authentication';
import { RehearsalTokens } from './tokens/rehearsal-tokens';
import { UserTokens } from './tokens/user-tokens';

@Module({
  imports: [TypeOrmModule.forFeature([Block, BlockChange, BlocklistHead, BlocklistRevision])],
  controllers: [ChallengesController, BlocklistController],
  providers: [
    // Hooks run in this order, so an overloaded process spends nothing on a token.
    Overload,
    Authentication,
    UserTokens,
    AdminTokens,
    RehearsalTokens,
    UserBulkhead,
    SharedWindows,
    RateLimits,
    BlockedUsers,
    BlocklistRepository,
    BlocklistService,
    ChallengesService,
  ],
  exports: [
    BlockedUsers,
    BlocklistRepository,
    BlocklistService,
    ChallengesService,
    RateLimits,
    RehearsalTokens,
    UserBulkhead,
  ],
})
export class AccessModule {}
