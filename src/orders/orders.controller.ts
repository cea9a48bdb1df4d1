import { Body, Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, OperatorName, OwnBulkhead, User } from '../access';
import {
  Batched,
  checked,
  EmptyBody,
  FastRoute,
  For,
  type IdempotencyKey,
  idOf,
  IdParam,
  Key,
  PageQuery,
  present,
  Route,
} from '../platform';
import { AdminSaleView } from '../seckill';
import { CancellationsService } from './cancellations.service';
import { CloseSaleDto, OrdersQuery, RestockDto } from './orders.dto';
import { OrdersService } from './orders.service';
import { OrderView, RestockView } from './orders.view';
import { RestocksService } from './restocks.service';

@Controller('v1/orders')
export class OrdersController {
  constructor(
    private readonly orders: OrdersService,
    private readonly cancellations: CancellationsService,
  ) {}

  @Get()
  @For('user')
  @Route({ summary: "The caller's orders", returns: [OrderView] })
  list(@User() caller: Caller, @Query() query: PageQuery) {
    return this.orders.listOwn(caller.userId, query);
  }

  @Get(':id')
  @For('user')
  @Route({ summary: "One of the caller's orders", returns: OrderView })
  find(@User() caller: Caller, @IdParam() id: string) {
    return this.orders.find(id, caller.userId);
  }

  @Post(':id/cancel')
  @For('user')
  @FastRoute(EmptyBody)
  @Route({ summary: "Cancel the caller's unpaid order", returns: OrderView, refuses: ['invalid_state'] })
  cancel(@Req() request: FastifyRequest) {
    checked(EmptyBody, request.body);
    return this.cancellations.cancel(idOf(request), { userId: present(request.caller).userId });
  }
}

@Controller('v1/admin')
export class AdminOrdersController {
  constructor(
    private readonly orders: OrdersService,
    private readonly cancellations: CancellationsService,
    private readonly restocks: RestocksService,
  ) {}

  @Get('orders')
  @For('support', 'finance')
  @Route({ summary: 'All orders', returns: [OrderView] })
  list(@Query() query: OrdersQuery) {
    return this.orders.listForOperators(query);
  }

  @Get('orders/:id')
  @For('support', 'finance')
  @Route({ summary: 'Any order', returns: OrderView })
  find(@IdParam() id: string) {
    return this.orders.find(id);
  }

  @Post('orders/:id/cancel')
  @For('support')
  @Batched()
  @Route({ summary: 'Cancel any unpaid order', returns: OrderView, refuses: ['invalid_state'] })
  cancel(@IdParam() id: string, @Body() _: EmptyBody, @Req() { operator, logAction }: FastifyRequest) {
    return this.cancellations.cancel(id, { operator: operator?.name, logAction });
  }

  @Post('orders/:id/restocks')
  @For('support')
  @Batched()
  @Route({
    summary: 'Put units of a paid or refunded order back on sale',
    returns: RestockView,
    keyed: true,
    refuses: ['invalid_state'],
  })
  restock(
    @Key() key: IdempotencyKey,
    @IdParam() id: string,
    @Body() { quantity }: RestockDto,
    @Req() { logAction }: FastifyRequest,
  ) {
    return this.restocks.restock(id, { key, quantity, logAction });
  }

  @Post('sales/:id/close')
  @For('merchandiser')
  @OwnBulkhead()
  @Route({
    summary: 'Close a sale for good: no order is made after this has answered',
    returns: AdminSaleView,
  })
  closeSale(@IdParam() id: string, @Body() dto: CloseSaleDto, @OperatorName() operator: string) {
    return this.cancellations.closeSale(id, dto, operator);
  }
}
