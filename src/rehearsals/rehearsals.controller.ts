import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import { For, IdParam, PageQuery, Route } from '../platform';
import { RehearsalDto } from './rehearsals.dto';
import { RehearsalsService } from './rehearsals.service';
import {
  NewRehearsalView,
  RehearsalEndView,
  RehearsalOrderView,
  RehearsalView,
  VitalsView,
} from './rehearsals.view';

/** The parameter is not called `id`, because a route with a rehearsal's id in that place is hidden from operators too. */
@Controller('v1/admin/rehearsals')
export class RehearsalsController {
  constructor(private readonly rehearsals: RehearsalsService) {}

  @Post()
  @For('admin')
  @Route({
    summary: 'Begin a rehearsal: a hidden sale, and a key for its crowd',
    returns: NewRehearsalView,
    statuses: [201],
    refuses: ['invalid_state'],
  })
  begin(@Body() dto: RehearsalDto) {
    return this.rehearsals.begin(dto);
  }

  @Get(':rehearsalId')
  @For('admin')
  @Route({
    summary: 'A rehearsal, with the stock of its sale',
    returns: RehearsalView,
    refuses: ['not_found'],
  })
  find(@IdParam('rehearsalId') id: string) {
    return this.rehearsals.find(id);
  }

  @Get(':rehearsalId/orders')
  @For('admin')
  @Route({
    summary: "A rehearsal's orders, oldest first",
    returns: [RehearsalOrderView],
    refuses: ['not_found'],
  })
  orders(@IdParam('rehearsalId') id: string, @Query() query: PageQuery) {
    return this.rehearsals.ordersOf(id, query);
  }

  @Get(':rehearsalId/vitals')
  @For('admin')
  @Route({ summary: 'How each process has fared during a rehearsal', returns: [VitalsView] })
  vitals(@IdParam('rehearsalId') id: string) {
    return this.rehearsals.vitalsOf(id);
  }

  @Delete(':rehearsalId')
  @For('admin')
  @Route({
    summary: 'End a rehearsal, and remove all that it made',
    returns: RehearsalEndView,
    refuses: ['not_found'],
  })
  end(@IdParam('rehearsalId') id: string) {
    return this.rehearsals.end(id);
  }
}
