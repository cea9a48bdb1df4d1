import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { type Caller, User } from '../access';
import { OrderView, PaymentView } from '../orders';
import { EmptyBody, IdParam, Route } from '../platform';
import { PaymentReportDto, PaymentsQuery } from './payments.dto';
import { PaymentsService } from './payments.service';

@Controller('v1')
export class PaymentsController {
  constructor(private readonly payments: PaymentsService) {}

  @Post('orders/:id/pay')
  @Route({
    summary: "Pay an order from the caller's wallet",
    returns: OrderView,
    refuses: ['insufficient_funds', 'invalid_state'],
  })
  pay(@User() caller: Caller, @IdParam() orderId: string, @Body() _: EmptyBody) {
    return this.payments.payFromWallet(caller.userId, orderId);
  }

  @Post('admin/orders/:id/payments')
  @Route({
    summary: 'Report what a payment provider took for an order',
    returns: PaymentView,
    statuses: [201, 200],
    refuses: ['reference_reused'],
  })
  report(@IdParam() orderId: string, @Body() dto: PaymentReportDto) {
    return this.payments.report(orderId, dto);
  }

  @Get('admin/payments')
  @Route({ summary: 'All payments', returns: [PaymentView] })
  list(@Query() query: PaymentsQuery) {
    return this.payments.list(query);
  }
}
