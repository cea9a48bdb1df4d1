import { Body, Controller, Get, Patch, Post, Query } from '@nestjs/common';
import { OwnBulkhead } from '../access';
import { For, type IdempotencyKey, IdParam, Key, NumberedPeriodQuery, PeriodQuery, Route } from '../platform';
import { EditPacketDto, SendCampaignDto } from './packets.dto';
import { PacketsService } from './packets.service';
import { ClaimView, PacketView } from './packets.view';
import { SendingService } from './sending.service';

@Controller('v1/admin/packets')
export class AdminPacketsController {
  constructor(
    private readonly packets: PacketsService,
    private readonly sending: SendingService,
  ) {}

  @Post()
  @For('finance')
  @Route({
    summary: "Send a campaign packet from any user's wallet",
    returns: PacketView,
    keyed: true,
    refuses: ['insufficient_funds', 'not_withdrawable'],
  })
  send(@Key() key: IdempotencyKey, @Body() dto: SendCampaignDto) {
    return this.sending.sendCampaign(key, dto);
  }

  @Get()
  @For('support', 'finance')
  @Route({ summary: 'All packets', returns: [PacketView] })
  list(@Query() query: PeriodQuery) {
    return this.packets.list(query);
  }

  @Get(':id')
  @For('support', 'finance')
  @Route({ summary: 'Any packet', returns: PacketView })
  find(@IdParam() id: string) {
    return this.packets.find(id);
  }

  @Patch(':id')
  @For('finance')
  @OwnBulkhead()
  @Route({ summary: "Switch a packet's challenge on or off", returns: PacketView })
  edit(@IdParam() id: string, @Body() dto: EditPacketDto) {
    return this.packets.edit(id, dto);
  }

  @Get(':id/claims')
  @For('support', 'finance')
  @Route({ summary: "Any packet's claims, by position", returns: [ClaimView] })
  listClaims(@IdParam() id: string, @Query() query: NumberedPeriodQuery) {
    return this.packets.listClaims(id, query);
  }
}
