import { Injectable } from '@nestjs/common';
import { RateLimits } from '../access';
import { CheckoutsService } from '../checkouts';
import type { OrderView } from '../orders';
import type { ActionLogWriter, Result } from '../platform';
import { choosing, correcting } from './delivery-rules';
import type { ChooseDeliveryDto, CorrectDeliveryDto } from './delivery.dto';

/** A delivery is part of its order's row, so it changes under the same lock as every way of paying takes. */
@Injectable()
export class DeliveryService {
  constructor(
    private readonly limits: RateLimits,
    private readonly checkouts: CheckoutsService,
  ) {}

  async choose(orderId: string, userId: string, dto: ChooseDeliveryDto): Promise<Result<OrderView>> {
    const limited = await this.limits.countApart('delivery', userId);
    return limited ?? this.checkouts.amend(orderId, choosing(dto), { userId });
  }

  correct(orderId: string, dto: CorrectDeliveryDto, logAction?: ActionLogWriter): Promise<Result<OrderView>> {
    return this.checkouts.amend(orderId, correcting(dto), { logAction });
  }
}
