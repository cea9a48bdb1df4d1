import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { RefusalCount } from './refusal-count.entity';
import { RefusalTotals } from './refusal-totals';
import { RefusalsRepository } from './refusals.repository';
import { SubjectsRepository } from './subjects.repository';

/** What the features' reports are built from. */
@Module({
  imports: [TypeOrmModule.forFeature([RefusalCount])],
  providers: [RefusalsRepository, RefusalTotals, SubjectsRepository],
  exports: [RefusalTotals, SubjectsRepository],
})
export class ReportsModule {}
