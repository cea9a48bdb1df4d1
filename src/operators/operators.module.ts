import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Action } from './action.entity';
import { ActionLog } from './action-log';
import { ActionRecorder } from './action-recorder';
import { OperatorsController } from './operators.controller';

@Module({
  imports: [TypeOrmModule.forFeature([Action])],
  controllers: [OperatorsController],
  providers: [ActionLog, ActionRecorder],
  exports: [ActionLog],
})
export class OperatorsModule {}
