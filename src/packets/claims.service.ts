import { Injectable } from '@nestjs/common';
import { BlockedUsers, ChallengesService, RateLimits } from '../access';
import {
  AdmissionService,
  type Attempt,
  gateRefusal,
  GateStore,
  KnownHolders,
  RejectionsRepository,
} from '../gate';
import {
  Answer,
  Database,
  indexBy,
  ignoreOutage,
  instantAt,
  type Refusal,
  refuse,
  type Result,
} from '../platform';
import type { ClaimRequest, ClaimWin } from './claim-entry';
import { type Claimant, ClaimsRepository, nameOfClaimant } from './claims.repository';
import { PACKET, packetSubject } from './packet-gate';
import type { Claim } from './packet.entities';
import type { ClaimDto } from './packets.dto';
import { type ClaimView, settledClaimView, unsettledClaimView } from './packets.view';
import { guessOf } from './passphrase';

@Injectable()
export class ClaimsService {
  private readonly claimOf = this.database.batchedRead(async (sql, claimants: Claimant[]) => {
    const claims = indexBy(await this.claims.findAll(sql, claimants), nameOfClaimant);
    return claimants.map((claimant) => claims.get(nameOfClaimant(claimant)));
  });

  constructor(
    private readonly database: Database,
    private readonly claims: ClaimsRepository,
    private readonly rejections: RejectionsRepository,
    private readonly blocked: BlockedUsers,
    private readonly holders: KnownHolders,
    private readonly limits: RateLimits,
    private readonly challenges: ChallengesService,
    private readonly admission: AdmissionService,
    private readonly store: GateStore,
  ) {}

  claim(attempt: Attempt<ClaimDto>): Refusal | Promise<Result<Answer<ClaimView>>> {
    const { userId } = attempt.caller;
    if (this.blocked.has(userId)) return refuse('blocked');
    if (this.holders.soldOutFor(packetSubject(attempt.subjectId), userId)) return refuse('sold_out');
    return this.enter(attempt);
  }

  private async enter(attempt: Attempt<ClaimDto>) {
    const { caller, subjectId: packetId, body: dto } = attempt;
    const { userId, groups } = caller;
    const ask: ClaimRequest = { groups: groups.length > 0 ? groups : undefined };
    if (dto.passphrase) Object.assign(ask, guessOf(packetId, dto.passphrase));
    const limited = await this.limits.countAttempt(caller, packetId, ask.passphrase);
    if (limited) return limited;
    if (dto.solution) ask.proved = await this.challenges.isSolved(userId, packetId, dto.solution);

    const request = { kind: PACKET, subjectId: packetId, userId, ask };
    const admission = await this.admission.enter<ClaimRequest, ClaimWin, Claim>(
      request,
      attempt,
      async () => {
        const earlier = await this.claimOf({ packetId, userId });
        return earlier ? { earlier } : { standing: {} };
      },
    );
    if ('earlier' in admission) return new Answer(200, settledClaimView(admission.earlier));
    if ('reason' in admission) return gateRefusal(admission.reason, ask);
    if ('win' in admission)
      return new Answer(admission.repeat ? 200 : 201, winView(packetId, userId, admission.win));
    return new Answer(202, unsettledClaimView(packetId, userId), `/v1/packets/${packetId}/claims/me`);
  }

  /** Redis is read first: an entry leaves it only after its outcome is in MySQL, so one of the two has it. */
  async poll(userId: string, packetId: string): Promise<Result<ClaimView>> {
    const isPending = (await this.store.pendingOf(packetSubject(packetId), userId)) !== undefined;
    const reading = this.claimOf({ packetId, userId });
    const claim = await (isPending ? reading.catch(ignoreOutage) : reading);
    if (claim) return settledClaimView(claim);
    if (isPending) return unsettledClaimView(packetId, userId);
    const [rejection] = await this.database.session((sql) =>
      this.rejections.ofUser(sql, packetId, userId, 1),
    );
    return rejection ? unsettledClaimView(packetId, userId, rejection.reason) : refuse('not_found');
  }
}

function winView(packetId: string, userId: string, [amount, position, claimedAtMs]: ClaimWin): ClaimView {
  return settledClaimView({ packetId, userId, amount, position, claimedAt: instantAt(claimedAtMs) });
}
