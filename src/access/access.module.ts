import { Module } from '@nestjs/common';
import { AdminTokens } from './admin-tokens';
import { Authentication } from './authentication';
import { Overload } from './overload';
import { RateLimits } from './rate-limits';
import { Screening } from './screening';
import { SharedWindows } from './shared-windows';
import { UserLane } from './user-lane';
import { UserTokens } from './user-tokens';

@Module({
  // Hooks run in this order, so an overloaded process spends nothing on a token.
  providers: [
    Overload,
    Authentication,
    UserTokens,
    AdminTokens,
    UserLane,
    SharedWindows,
    RateLimits,
    Screening,
  ],
  exports: [Screening, UserLane],
})
export class AccessModule {}
