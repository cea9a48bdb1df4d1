import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { RefusalCount } from './refusal-count.entity';
import { RefusalTotals } from './refusal-totals';
import { RefusalsRepository } from './refusals.repository';

/** What the features' reports are built from. */
@Module({
  imports: [TypeOrmModule.forFeature([RefusalCount])],
  providers: [RefusalsRepository, RefusalTotals],
  exports: [RefusalTotals],
})
export class ReportsModule {}
