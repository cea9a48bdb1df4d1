import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { RefundsModule } from '../../refunds';
import { Action } from './action.entity';
import { ActionLogService } from './action-log.service';
import { ActionRecorder } from './action-recorder';
import { ActionsRepository } from './actions.repository';
import { OperatorsController } from './operators.controller';
import { Repeats } from './repeats';

@Module({
  imports: [TypeOrmModule.forFeature([Action]), RefundsModule],
  controllers: [OperatorsController],
  providers: [ActionLogService, ActionRecorder, ActionsRepository, Repeats],
  exports: [ActionLogService],
})
export class OperatorsModule {}
