import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import type { Feature } from '../platform';
import { ReportsModule } from '../reports';
import { AttemptPurgeCron } from './attempt-purge.cron';
import { AttemptRecorder } from './attempt-recorder';
import { Attempt } from './attempt.entity';
import { AttemptsController } from './attempts.controller';
import { AttemptsRepository } from './attempts.repository';
import { AttemptsService } from './attempts.service';
import { ATTEMPT_TABLES } from './attempts.tables';

@Module({
  imports: [TypeOrmModule.forFeature([Attempt]), ReportsModule],
  controllers: [AttemptsController],
  providers: [AttemptPurgeCron, AttemptRecorder, AttemptsRepository, AttemptsService],
  exports: [AttemptRecorder],
})
export class AttemptsModule {}

export const ATTEMPTS: Feature = { module: AttemptsModule, tables: ATTEMPT_TABLES };
