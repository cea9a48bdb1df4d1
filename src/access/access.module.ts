import { Module } from '@nestjs/common';
import { AdminTokens } from './admin-tokens';
import { Authentication } from './authentication';
import { UserTokens } from './user-tokens';

@Module({ providers: [UserTokens, AdminTokens, Authentication] })
export class AccessModule {}
