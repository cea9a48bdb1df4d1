import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PromotionsModule } from '../../promotions';
import { SeckillModule } from '../../seckill';
import { ImportedSale } from './imported-sale.entity';
import { SaleEditsService } from './sale-edits.service';
import { SaleImportsRepository } from './sale-imports.repository';
import { SaleImportsService } from './sale-imports.service';
import { SpreadsheetsController } from './spreadsheets.controller';

@Module({
  imports: [TypeOrmModule.forFeature([ImportedSale]), SeckillModule, PromotionsModule],
  controllers: [SpreadsheetsController],
  providers: [SaleImportsRepository, SaleEditsService, SaleImportsService],
  exports: [SaleImportsService],
})
export class SpreadsheetsModule {}
