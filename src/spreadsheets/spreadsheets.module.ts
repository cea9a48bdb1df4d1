import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { SeckillModule } from '../seckill';
import { Exports } from './exports';
import { ImportedSale } from './imported-sale.entity';
import { SaleImports } from './sale-imports';
import { SpreadsheetsController } from './spreadsheets.controller';

@Module({
  imports: [TypeOrmModule.forFeature([ImportedSale]), SeckillModule],
  controllers: [SpreadsheetsController],
  providers: [SaleImports, Exports],
  exports: [SaleImports],
})
export class SpreadsheetsModule {}
