import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { GateModule } from '../../gate';
import { AuditController } from './audit.controller';
import { AuditCron } from './audit.cron';
import { FullAudit, Unchecked } from './audit.entities';
import { Auditor } from './auditor';
import { FullAuditCron } from './full-audit.cron';

@Module({
  imports: [TypeOrmModule.forFeature([FullAudit, Unchecked]), GateModule],
  controllers: [AuditController],
  providers: [AuditCron, Auditor, FullAuditCron],
  exports: [Auditor],
})
export class AuditModule {}
