import { Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { attemptOf, TakesAttempt } from '../gate';
import {
  checked,
  FastRoute,
  For,
  idempotencyKeyOf,
  IdParam,
  NumberedPageQuery,
  PageQuery,
  present,
  Route,
} from '../platform';
import { ClaimsService } from './claims.service';
import { ClaimDto, SendPacketDto } from './packets.dto';
import { PacketsService } from './packets.service';
import { ClaimView, PacketView, ReceivedClaimView } from './packets.view';
import { SendingService } from './sending.service';

@Controller('v1')
export class PacketsController {
  constructor(
    private readonly packets: PacketsService,
    private readonly sending: SendingService,
    private readonly claims: ClaimsService,
  ) {}

  @Post('packets')
  @For('user')
  @FastRoute(SendPacketDto)
  @Route({
    summary: "Send a packet from the caller's wallet",
    returns: PacketView,
    keyed: true,
    refuses: ['insufficient_funds', 'not_withdrawable', 'blocked', 'rate_limited'],
  })
  send(@Req() request: FastifyRequest) {
    const key = idempotencyKeyOf(request);
    return this.sending.send(key, present(request.caller).userId, checked(SendPacketDto, request.body));
  }

  @Get('packets')
  @For('user')
  @Route({ summary: 'The packets that the caller sent', returns: [PacketView] })
  listSent(@User() caller: Caller, @Query() query: PageQuery) {
    return this.packets.listSent(caller.userId, query);
  }

  @Get('packets/:id')
  @For('user')
  @Route({ summary: 'A packet', returns: PacketView, long: true, refuses: ['not_a_recipient'] })
  find(@User() caller: Caller, @IdParam() id: string) {
    return this.packets.findFor(caller, id);
  }

  @Post('packets/:id/claims')
  @For('user')
  @FastRoute(ClaimDto)
  @TakesAttempt('claim')
  @Route({
    summary: 'Claim a share',
    returns: ClaimView,
    statuses: [201, 200, 202],
    refuses: [
      'not_a_recipient',
      'wrong_passphrase',
      'not_started',
      'paused',
      'sold_out',
      'ended',
      'challenge_required',
      'challenge_failed',
      'blocked',
      'rate_limited',
      'invalid_state',
    ],
  })
  claim(@Req() request: FastifyRequest) {
    return this.claims.claim(attemptOf(request, ClaimDto));
  }

  @Get('packets/:id/claims/me')
  @For('user')
  @Route({ summary: "The caller's claim, for polling", returns: ClaimView })
  poll(@User() caller: Caller, @IdParam() id: string) {
    return this.claims.poll(caller.userId, id);
  }

  @Get('packets/:id/claims')
  @For('user')
  @Route({
    summary: "A packet's claims, by position",
    returns: [ClaimView],
    refuses: ['not_a_recipient', 'forbidden'],
  })
  listClaims(@User() caller: Caller, @IdParam() id: string, @Query() query: NumberedPageQuery) {
    return this.packets.listClaimsFor(caller, id, query);
  }

  @Get('claims')
  @For('user')
  @Route({ summary: 'The shares that the caller received', returns: [ReceivedClaimView] })
  listReceived(@User() caller: Caller, @Query() query: PageQuery) {
    return this.packets.listReceived(caller.userId, query);
  }
}
