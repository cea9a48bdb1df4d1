import { Body, Controller, Get, Patch, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { OperatorName, OwnBulkhead } from '../access';
import { CloseSaleDto } from '../orders';
import {
  EmptyBody,
  FastRoute,
  For,
  type IdempotencyKey,
  idOf,
  IdParam,
  Key,
  PeriodQuery,
  Route,
} from '../platform';
import { CACHE_CONTROL } from '../seckill';
import { PromotionControlService } from './promotion-control.service';
import {
  CreatePromotionDto,
  EditPromotionDto,
  EditSlotsDto,
  PostponePromotionDto,
  PromotionSaleDto,
} from './promotions.dto';
import { PromotionsService } from './promotions.service';
import { AdminPromotionView, PromotionSummaryView, PromotionView } from './promotions.view';
import { ShopWindowService } from './shop-window.service';

@Controller('v1/promotions')
export class PromotionsController {
  constructor(private readonly shopWindow: ShopWindowService) {}

  @Get(':id')
  @For('anyone')
  @FastRoute()
  @Route({
    summary: 'A promotion with its slots and sales, cached for half a second',
    returns: PromotionView,
    long: true,
  })
  async find(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const view = await this.shopWindow.find(idOf(request));
    reply.header('cache-control', CACHE_CONTROL);
    return view;
  }
}

@Controller('v1/admin/promotions')
export class AdminPromotionsController {
  constructor(
    private readonly promotions: PromotionsService,
    private readonly control: PromotionControlService,
  ) {}

  @Post()
  @For('merchandiser')
  @Route({
    summary: 'Create a promotion with all its sales, or nothing',
    returns: AdminPromotionView,
    keyed: true,
    refuses: ['beacon_required'],
  })
  create(@Key() key: IdempotencyKey, @Body() dto: CreatePromotionDto) {
    return this.promotions.create(key, dto);
  }

  @Get()
  @For('operator')
  @Route({ summary: 'All promotions, without their sales', returns: [PromotionSummaryView] })
  list(@Query() query: PeriodQuery) {
    return this.promotions.list(query);
  }

  @Get(':id')
  @For('operator')
  @Route({ summary: 'A promotion, with the stock of its sales', returns: AdminPromotionView })
  find(@IdParam() id: string) {
    return this.promotions.find(id);
  }

  @Patch(':id')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: "Edit a promotion's title or limit, also while it runs",
    returns: AdminPromotionView,
    refuses: ['invalid_state'],
  })
  edit(@IdParam() id: string, @Body() dto: EditPromotionDto) {
    return this.control.edit(id, dto);
  }

  @Post(':id/sales')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Add a sale, to each slot that has not ended',
    returns: AdminPromotionView,
    keyed: true,
    refuses: ['invalid_state', 'beacon_required'],
  })
  addSale(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: PromotionSaleDto) {
    return this.control.addSale(key, id, dto);
  }

  @Post(':id/postpone')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Move its slots or sales that have not begun, with their releases, raffles and rooms',
    returns: AdminPromotionView,
    keyed: true,
    refuses: ['invalid_state'],
  })
  postpone(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: PostponePromotionDto) {
    return this.control.postpone(key, id, dto);
  }

  @Post(':id/slots')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Move, lengthen, add and remove slots: all of it, or nothing',
    returns: AdminPromotionView,
    keyed: true,
    refuses: ['invalid_state'],
  })
  editSlots(@Key() key: IdempotencyKey, @IdParam() id: string, @Body() dto: EditSlotsDto) {
    return this.control.editSlots(key, id, dto);
  }

  @Post(':id/pause')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Pause all its sales: no order is made after this has answered',
    returns: AdminPromotionView,
    refuses: ['invalid_state'],
  })
  pause(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.control.setPaused(id, true);
  }

  @Post(':id/resume')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Resume its sales, except those that were paused by themselves',
    returns: AdminPromotionView,
    refuses: ['invalid_state'],
  })
  resume(@IdParam() id: string, @Body() _: EmptyBody) {
    return this.control.setPaused(id, false);
  }

  @Post(':id/close')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({ summary: 'Close all its sales for good', returns: AdminPromotionView })
  close(@IdParam() id: string, @Body() dto: CloseSaleDto, @OperatorName() operator: string) {
    return this.control.close(id, dto, operator);
  }
}
