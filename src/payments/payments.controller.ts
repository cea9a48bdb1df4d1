import { Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { OrderView, PaymentView } from '../orders';
import { checked, FastRoute, For, idOf, present, Route } from '../platform';
import { PaymentReportDto, PaymentsQuery, WalletPaymentDto } from './payments.dto';
import { PaymentsService } from './payments.service';

@Controller('v1')
export class PaymentsController {
  constructor(private readonly payments: PaymentsService) {}

  @Post('orders/:id/pay')
  @For('user')
  @FastRoute(WalletPaymentDto)
  @Route({
    summary: "Pay an order from the caller's wallet, or complete one whose total is 0",
    returns: OrderView,
    refuses: ['insufficient_funds', 'not_withdrawable', 'invalid_state', 'order_incomplete', 'price_changed'],
  })
  pay(@Req() request: FastifyRequest) {
    const { expectedTotal } = checked(WalletPaymentDto, request.body);
    return this.payments.payFromWallet({
      userId: present(request.caller).userId,
      orderId: idOf(request),
      expectedTotal,
    });
  }

  @Post('admin/orders/:id/payments')
  @For('finance')
  @FastRoute(PaymentReportDto)
  @Route({
    summary: 'Report what a payment provider took for an order',
    returns: PaymentView,
    repeats: true,
    refuses: ['reference_reused'],
  })
  report(@Req() request: FastifyRequest) {
    const { body, logAction } = request;
    return this.payments.report({ orderId: idOf(request), dto: checked(PaymentReportDto, body), logAction });
  }

  @Get('admin/payments')
  @For('support', 'finance')
  @Route({ summary: 'All payments', returns: [PaymentView] })
  list(@Query() query: PaymentsQuery) {
    return this.payments.list(query);
  }
}
