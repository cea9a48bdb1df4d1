import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '../access';
import type { Feature } from '../platform';
import { Door } from './door';
import { LINE_TABLES } from './lines.tables';
import { Rank, Ticket } from './ticket.entities';
import { TicketsRepository } from './tickets.repository';
import { TurnLoops } from './turn-loops';

const exported = [Door, TicketsRepository, TurnLoops];

/** What raffles, waiting lists and waiting rooms share. They differ in how ranks are given, and in what a turn brings. */
@Module({
  imports: [TypeOrmModule.forFeature([Ticket, Rank]), AccessModule],
  providers: exported,
  exports: exported,
})
export class LinesModule {}

export const LINES: Feature = {
  module: LinesModule,
  tables: LINE_TABLES,
  audits: [
    {
      kind: 'sale',
      ids: [
        ['tickets', 'saleId'],
        ['ranks', 'saleId'],
      ],
    },
  ],
};
