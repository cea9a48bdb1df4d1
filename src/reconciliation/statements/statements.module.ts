import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CheckoutsModule } from '../../checkouts';
import { OrdersModule } from '../../orders';
import { PayoutsModule } from '../../payouts';
import { ProvidersModule } from '../../providers';
import { RecoveryModule } from '../../recovery';
import { RefundsModule } from '../../refunds';
import { TopUpsModule } from '../../top-ups';
import { Statement } from './statement.entity';
import { StatementCheck } from './statement-check';
import { StatementsController } from './statements.controller';
import { StatementsRepository } from './statements.repository';
import { StatementsService } from './statements.service';
import { WalletCheck } from './wallet-check';

@Module({
  imports: [
    TypeOrmModule.forFeature([Statement]),
    CheckoutsModule,
    OrdersModule,
    PayoutsModule,
    ProvidersModule,
    RecoveryModule,
    RefundsModule,
    TopUpsModule,
  ],
  controllers: [StatementsController],
  providers: [StatementCheck, StatementsRepository, StatementsService, WalletCheck],
  exports: [StatementsService],
})
export class StatementsModule {}
