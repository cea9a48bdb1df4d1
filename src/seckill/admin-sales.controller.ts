import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { OwnBulkhead } from '../access';
import { EmptyBody, For, type IdempotencyKey, IdParam, Key, Route } from '../platform';
import { SaleControlService } from './sale-control.service';
import { CreateSaleDto, EditSaleDto, PostponeSaleDto, ReleaseDto, RemovalDto, SalesQuery } from './sales.dto';
import { SalesService } from './sales.service';
import { AdminSaleView, ReleaseView, RemovalView } from './sales.view';

@Controller('v1/admin/sales')
export class AdminSalesController {
  constructor(
    private readonly sales: SalesService,
    private readonly control: SaleControlService,
  ) {}

  @Post()
  @For('merchandiser')
  @Route({
    summary: 'Create a sale with its releases',
    returns: AdminSaleView,
    keyed: true,
    refuses: ['beacon_required'],
  })
  create(@Key() key: IdempotencyKey, @Body() dto: CreateSaleDto) {
    return this.sales.create(key, dto);
  }

  @Get()
  @For('operator')
  @Route({ summary: 'All sales, with their stock', returns: [AdminSaleView] })
  list(@Query() query: SalesQuery) {
    return this.sales.list(query);
  }

  @Get(':id')
  @For('operator')
  @Route({ summary: 'A sale, with its stock', returns: AdminSaleView })
  find(@IdParam() id: string) {
    return this.sales.find(id);
  }

  @Patch(':id')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Edit a sale, also while it runs',
    returns: AdminSaleView,
    refuses: ['invalid_state', 'insufficient_stock'],
  })
  edit(@IdParam() id: string, @Body() dto: EditSaleDto) {
    return this.control.edit(id, dto);
  }

  @Post(':id/postpone')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Move a sale that has no orders, with its end, releases, raffle and room',
    returns: AdminSaleView,
    refuses: ['invalid_state'],
  })
  postpone(@IdParam() id: string, @Body() dto: PostponeSaleDto) {
    return this.control.postpone(id, dto);
  }

  @Post(':id/releases')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({ summary: 'Load more stock', returns: ReleaseView, keyed: true, refuses: ['invalid_state'] })
  addRelease(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: ReleaseDto) {
    return this.control.addRelease(key, id, dto);
  }

  @Delete(':id/releases/:releaseId')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({ summary: 'Delete a release that has not opened', statuses: [204], refuses: ['invalid_state'] })
  deleteRelease(@IdParam() id: string, @IdParam('releaseId') releaseId: string) {
    return this.control.deleteRelease(id, releaseId);
  }

  @Post(':id/removals')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Take units off sale, also before they are released',
    returns: RemovalView,
    keyed: true,
    refuses: ['insufficient_stock', 'invalid_state'],
  })
  remove(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: RemovalDto) {
    return this.control.remove(key, id, dto);
  }

  @Post(':id/pause')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Pause a sale: no order is made after this has answered',
    returns: AdminSaleView,
    refuses: ['invalid_state'],
  })
  pause(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.control.setPaused(id, true);
  }

  @Post(':id/resume')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: "Lift a sale's own pause. It stays paused while its promotion is.",
    returns: AdminSaleView,
    refuses: ['invalid_state'],
  })
  resume(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.control.setPaused(id, false);
  }
}
