import { Controller, Delete, Get, Post, Query, Req, Res } from '@nestjs/common';
import { ApiExtraModels } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Caller, User } from '../access';
import { CountedAs } from '../gate';
import { Batched, checked, FastRoute, For, idOf, IdParam, present, Refusal, Route } from '../platform';
import { CACHE_CONTROL } from '../seckill';
import { AdminPlaceView, AdminRoomView } from './admin-rooms.view';
import { PlaceLookups } from './place-lookups.service';
import { PlacesService } from './places.service';
import { CallView, PlaceView } from './places.view';
import { PlaceDto, PlacesQuery } from './rooms.dto';
import { RoomView } from './rooms.view';

@Controller('v1/rooms/:id')
export class RoomsController {
  constructor(
    private readonly places: PlacesService,
    private readonly lookups: PlaceLookups,
  ) {}

  @Get()
  @For('anyone')
  @FastRoute()
  @Route({ summary: 'How far a waiting room has called, cached for half a second', returns: RoomView })
  find(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const view = this.lookups.publicRoom(idOf(request));
    const cacheable = <T>(found: T) => (reply.header('cache-control', CACHE_CONTROL), found);
    return view instanceof Promise ? view.then(cacheable) : cacheable(view);
  }

  @Post('places')
  @For('user')
  @FastRoute(PlaceDto)
  @CountedAs('place')
  @Route({
    summary: 'Take a place in a waiting room',
    returns: PlaceView,
    statuses: [201, 200],
    refuses: [
      'not_eligible',
      'not_started',
      'ended',
      'too_many_attempts',
      'sold_out',
      'challenge_required',
      'challenge_failed',
      'blocked',
      'rate_limited',
    ],
  })
  async join(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const placed = await this.places.join(
      present(request.caller),
      idOf(request),
      checked(PlaceDto, request.body),
    );
    if (!(placed instanceof Refusal)) reply.header('retry-after', present(placed.body).retryAfterSeconds);
    return placed;
  }

  @Get('places/me')
  @For('user')
  @FastRoute()
  @Route({ summary: "The caller's place, with a pass once it is called", returns: PlaceView })
  async mine(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    const place = await this.lookups.placeOf(idOf(request), present(request.caller).userId);
    if (!(place instanceof Refusal)) reply.header('retry-after', place.retryAfterSeconds);
    return place;
  }

  @Delete('places/me')
  @For('user')
  @Batched()
  @Route({ summary: 'Leave the line, or give up an unused pass', statuses: [204], refuses: ['rate_limited'] })
  leave(@User() caller: Caller, @IdParam() id: string) {
    return this.places.leave(caller, id);
  }
}

@Controller('v1/admin/rooms/:id')
@ApiExtraModels(CallView)
export class AdminRoomsController {
  constructor(private readonly lookups: PlaceLookups) {}

  @Get()
  @For('operator')
  @Route({ summary: 'A waiting room with its counts and its forecast', returns: AdminRoomView })
  find(@IdParam() id: string) {
    return this.lookups.room(id);
  }

  @Get('places')
  @For('support')
  @Route({ summary: 'The places whose turn has come, latest first', returns: [AdminPlaceView] })
  list(@IdParam() id: string, @Query() query: PlacesQuery) {
    return this.lookups.places(id, query);
  }
}
