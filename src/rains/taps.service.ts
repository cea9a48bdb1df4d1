import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { BlockedUsers, ChallengesService, networkOf } from '../access';
import { AdmissionService, type Attempt } from '../gate';
import {
  Answer,
  Clock,
  Database,
  indexBy,
  invalid,
  present,
  type Refusal,
  refuse,
  type Result,
} from '../platform';
import { CouponsRepository } from './coupons.repository';
import { KnownRains } from './known-rains';
import type { Round, WholeRain, Win } from './rain.entities';
import { TapDto } from './rains.dto';
import { TapView, winView } from './rains.view';
import { partOf, RAIN, type TapRequest, type TapWin } from './tap-entry';
import { highestOddsIn, isLucky, whyShut } from './tap-rules';
import { nameOfTap, nameOfTapper, type Tap, WinsRepository } from './wins.repository';

const MISS = new Answer<TapView>(200, { won: false });
const PENDING = new Answer<TapView>(202, { won: null });

type Tapped = Result<Answer<TapView>>;

/** Its address is worked out only for a lucky tap. */
interface Peer {
  ip: string;
}

/**
 * A tap loses from memory, and wins through the gate. `tapsPerRound` is its only limit: one on the rate could count
 * only lucky taps without Redis, and would then tell a bot which they are without using them up.
 */
@Injectable()
export class TapsService {
  /** Nothing changes in a round that is closed, so the repeats of a tap share its answer for a moment. */
  private readonly lateAnswers = new LRUCache<string, Promise<Tapped>>({ max: 50_000, ttl: 1_000 });
  /** Who has solved which round's challenge, so that only their first tap here is checked. */
  private readonly solvers = new LRUCache<string, true>({ max: 200_000 });
  private readonly lookUp = this.database.batchedRead(async (sql, taps: Tap[]) => {
    // In this order, a tap that wins meanwhile is found, rather than counted against its own user's limit.
    const [counts, wins] = await Promise.all([this.wins.countsOf(sql, taps), this.wins.ofTaps(sql, taps)]);
    const [countsByTapper, winsByTap] = [indexBy(counts, nameOfTapper), indexBy(wins, nameOfTap)];
    return taps.map((tap) => {
      const earlier = winsByTap.get(nameOfTap(tap));
      return earlier ? { earlier } : { standing: { wins: countsByTapper.get(nameOfTapper(tap))?.wins ?? 0 } };
    });
  });

  constructor(
    private readonly database: Database,
    private readonly wins: WinsRepository,
    private readonly coupons: CouponsRepository,
    private readonly challenges: ChallengesService,
    private readonly clock: Clock,
    private readonly known: KnownRains,
    private readonly blocked: BlockedUsers,
    private readonly admission: AdmissionService,
  ) {}

  tap(attempt: Attempt<TapDto>, peer: Peer): Tapped | Promise<Tapped> {
    if (this.blocked.has(attempt.caller.userId)) return refuse('blocked');
    const rain = this.known.get(attempt.subjectId);
    return rain instanceof Promise
      ? rain.then((read) => this.check(read, attempt, peer))
      : this.check(rain, attempt, peer);
  }

  private check(rain: WholeRain | undefined, attempt: Attempt<TapDto>, peer: Peer): Tapped | Promise<Tapped> {
    if (!rain) return refuse('not_found');
    const { caller, body: ask } = attempt;
    const round = rain.rounds[ask.round - 1];
    if (!round) return pastTheLast('round', rain.rounds.length);
    const tooMany = ask.tap > rain.tapsPerRound ? pastTheLast('tap', rain.tapsPerRound) : undefined;
    if (tooMany && ask.tap > (rain.formerTaps ?? 0)) return tooMany;
    if (rain.groupName !== null && !caller.groups.includes(rain.groupName)) return refuse('not_eligible');

    const reason = whyShut(rain, round, this.clock.now().getTime());
    // Outside its round too a lucky tap may be the repeat of a win. Before it, the answer must not tell its luck.
    if (reason === 'not_started') return tooMany ?? refuse(reason);
    const refusal = tooMany ?? (reason && refuse(reason));
    if (refusal || !rain.challengedAt || this.solvers.has(solverOf(attempt)))
      return this.judge(rain, attempt, peer, refusal);
    return this.whyUnsolved(round, attempt).then((unsolved) => this.judge(rain, attempt, peer, unsolved));
  }

  private async whyUnsolved(round: Round, attempt: Attempt<TapDto>): Promise<Refusal | undefined> {
    const { solution } = attempt.body;
    if (!solution) return refuse('challenge_required');
    if (!(await this.challenges.isSolvedFor(attempt.caller.userId, round, solution)))
      return refuse('challenge_failed');
    return void this.solvers.set(solverOf(attempt), true);
  }

  /** A tap that may not win now is still looked for among the wins, if it was ever lucky. */
  private judge(
    rain: WholeRain,
    attempt: Attempt<TapDto>,
    peer: Peer,
    refusal?: Refusal,
  ): Tapped | Promise<Tapped> {
    const { caller, body } = attempt;
    const { round, tap } = body;
    const isLuckyNow = isLucky(rain, caller.userId, body);
    if (isLuckyNow && !refusal) return this.enter(rain, attempt, { round, tap, network: networkOf(peer.ip) });
    const odds = highestOddsIn(rain, present(rain.rounds[round - 1]));
    const otherwise = refusal ?? MISS;
    if (!isLuckyNow && (odds <= rain.odds || !isLucky({ secret: rain.secret, odds }, caller.userId, body)))
      return otherwise;

    const key = `${tap}:${solverOf(attempt)}`;
    const answer =
      this.lateAnswers.get(key) ?? this.enter(rain, attempt, { round, tap, isBarred: true }, otherwise);
    if (rain.rounds[round - 1]?.closedAt && !this.lateAnswers.has(key)) this.lateAnswers.set(key, answer);
    return answer;
  }

  private async enter(
    rain: WholeRain,
    attempt: Attempt<TapDto>,
    ask: TapRequest,
    otherwise?: Tapped,
  ): Promise<Tapped> {
    const [{ userId }, rainId] = [attempt.caller, rain.id];
    const request = { kind: RAIN, subjectId: rainId, userId, ask, part: partOf(ask) };
    const admission = await this.admission.enter<TapRequest, TapWin, Win>(request, attempt, () =>
      this.lookUp({ ...ask, rainId, userId }),
    );
    if ('earlier' in admission) return this.won(200, admission.earlier, rain);
    if ('reason' in admission) {
      const { reason } = admission;
      if (otherwise && reason !== 'try_again') return otherwise;
      return reason === 'sold_out' ? MISS : refuse(reason);
    }
    if (!('win' in admission)) return PENDING;
    const [id, amount, prize, coupon] = admission.win;
    const { round, tap } = ask;
    return this.won(
      admission.repeat ? 200 : 201,
      { rainId, id, userId, round, tap, amount, prize, coupon },
      rain,
    );
  }

  private won(
    status: 200 | 201,
    win: Parameters<typeof winView>[0],
    rain: WholeRain,
  ): Tapped | Promise<Tapped> {
    const answer = (code?: string) => new Answer(status, winView(win, rain, code));
    return win.coupon ? this.coupons.codeOf(win).then(answer) : answer();
  }
}

const solverOf = ({ subjectId, body, caller }: Attempt<TapDto>) =>
  `${subjectId}:${body.round}:${caller.userId}`;

const pastTheLast = (field: string, maximum: number) =>
  invalid(field, 'out_of_range', `must be an integer from 1 to ${maximum}`, { minimum: 1, maximum });
