import { Controller, Delete, Get, Header, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { CountedAs } from '../gate';
import { Batched, checked, FastRoute, For, idOf, IdParam, PageQuery, present, Route } from '../platform';
import { CACHE_CONTROL } from '../seckill';
import { RaffleLookupsService } from './raffle-lookups.service';
import { TicketDto, TicketsQuery } from './raffles.dto';
import { PublicTicketView, RaffleView, TicketView } from './raffles.view';
import { TicketsService } from './tickets.service';

@Controller('v1/sales/:id')
export class RafflesController {
  constructor(
    private readonly tickets: TicketsService,
    private readonly lookups: RaffleLookupsService,
  ) {}

  @Post('tickets')
  @For('user')
  @FastRoute(TicketDto)
  @CountedAs('ticket')
  @Route({
    summary: 'Take a ticket in a raffle, or on the waiting list of a sale that is sold out',
    returns: TicketView,
    statuses: [201, 200],
    refuses: [
      'not_eligible',
      'not_started',
      'ended',
      'paused',
      'purchase_in_progress',
      'limit_reached',
      'not_sold_out',
      'too_many_attempts',
      'sold_out',
      'challenge_required',
      'challenge_failed',
      'blocked',
      'rate_limited',
      'invalid_state',
    ],
  })
  take(@Req() request: FastifyRequest) {
    return this.tickets.take(present(request.caller), idOf(request), checked(TicketDto, request.body));
  }

  @Get('tickets/me')
  @For('user')
  @Batched()
  @Route({ summary: "The caller's ticket", returns: TicketView })
  mine(@User() { userId }: Caller, @IdParam() saleId: string) {
    return this.lookups.ticketOf({ saleId, userId });
  }

  @Delete('tickets/me')
  @For('user')
  @Batched()
  @Route({
    summary: "Withdraw the caller's ticket",
    statuses: [204],
    refuses: ['invalid_state', 'rate_limited'],
  })
  withdraw(@User() caller: Caller, @IdParam() id: string) {
    return this.tickets.withdraw(caller, id);
  }

  @Get('raffle')
  @For('anyone')
  @Header('cache-control', CACHE_CONTROL)
  @Route({ summary: "A raffle's proof, as far as it may be known", returns: RaffleView })
  raffle(@IdParam() id: string) {
    return this.lookups.publicRaffle(id);
  }

  @Get('raffle/tickets')
  @For('anyone')
  @Route({
    summary: "A raffle's frozen list: by id until the draw, and then by rank",
    returns: [PublicTicketView],
  })
  list(@IdParam() id: string, @Query() query: PageQuery) {
    return this.lookups.publicTickets(id, query);
  }
}

@Controller('v1/admin/sales/:id')
export class AdminRafflesController {
  constructor(private readonly lookups: RaffleLookupsService) {}

  @Get('raffle')
  @For('operator')
  @Route({
    summary: "Any raffle's proof. Its seed is kept from operators too, until the draw",
    returns: RaffleView,
  })
  raffle(@IdParam() id: string) {
    return this.lookups.raffle(id);
  }

  @Get('tickets')
  @For('support')
  @Route({ summary: "A sale's tickets with their users, by rank once they have one", returns: [TicketView] })
  list(@IdParam() id: string, @Query() query: TicketsQuery) {
    return this.lookups.allTickets(id, query);
  }
}
