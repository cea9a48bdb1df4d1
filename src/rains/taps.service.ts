import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { BlockedUsers } from '../access';
import { AdmissionService, type Attempt } from '../gate';
import { Answer, Clock, Database, indexBy, invalid, refuse, type Result } from '../platform';
import { KnownRains } from './known-rains';
import type { WholeRain, Win } from './rain.entities';
import { TapDto } from './rains.dto';
import { TapView, winView } from './rains.view';
import { partOf, RAIN, type TapRequest, type TapWin } from './tap-entry';
import { isLucky, whyShut } from './tap-rules';
import { nameOfTap, nameOfTapper, type Tap, WinsRepository } from './wins.repository';

const MISS = new Answer<TapView>(200, { won: false });
const PENDING = new Answer<TapView>(202, { won: null });

type Tapped = Result<Answer<TapView>>;

/**
 * A tap loses from memory, and wins through the gate. `tapsPerRound` is its only limit: one on the rate could count
 * only lucky taps without Redis, and would then tell a bot which they are without using them up.
 */
@Injectable()
export class TapsService {
  /** Nothing changes in a round that is closed, so the repeats of a tap share its answer for a moment. */
  private readonly lateAnswers = new LRUCache<string, Promise<Tapped>>({ max: 50_000, ttl: 1_000 });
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
    private readonly clock: Clock,
    private readonly known: KnownRains,
    private readonly blocked: BlockedUsers,
    private readonly admission: AdmissionService,
  ) {}

  tap(attempt: Attempt<TapDto>): Tapped | Promise<Tapped> {
    if (this.blocked.has(attempt.caller.userId)) return refuse('blocked');
    const rain = this.known.get(attempt.subjectId);
    return rain instanceof Promise
      ? rain.then((read) => this.judge(read, attempt))
      : this.judge(rain, attempt);
  }

  private judge(rain: WholeRain | undefined, attempt: Attempt<TapDto>): Tapped | Promise<Tapped> {
    if (!rain) return refuse('not_found');
    const { caller, body: ask } = attempt;
    const round = rain.rounds[ask.round - 1];
    if (!round) return pastTheLast('round', rain.rounds.length);
    if (ask.tap > rain.tapsPerRound) return pastTheLast('tap', rain.tapsPerRound);
    if (rain.groupName !== null && !caller.groups.includes(rain.groupName)) return refuse('not_eligible');

    const reason = whyShut(rain, round, this.clock.now().getTime());
    // Outside its round too a lucky tap may be the repeat of a win. Before it, the answer must not tell its luck.
    if (reason !== 'not_started' && isLucky(rain, caller.userId, ask))
      return round.closedAt ? this.enterLate(rain, attempt) : this.enter(rain, attempt);
    return reason ? refuse(reason) : MISS;
  }

  private enterLate(rain: WholeRain, attempt: Attempt<TapDto>): Promise<Tapped> {
    const key = `${rain.id}:${partOf(attempt.body)}${attempt.caller.userId}`;
    const known = this.lateAnswers.get(key);
    if (known) return known;
    const answer = this.enter(rain, attempt);
    this.lateAnswers.set(key, answer);
    return answer;
  }

  private async enter(rain: WholeRain, { caller, body: ask, wait }: Attempt<TapDto>): Promise<Tapped> {
    const [{ userId }, rainId] = [caller, rain.id];
    const request = { kind: RAIN, subjectId: rainId, userId, ask, part: partOf(ask) };
    const admission = await this.admission.enter<TapRequest, TapWin, Win>(request, wait, () =>
      this.lookUp({ ...ask, rainId, userId }),
    );
    if ('earlier' in admission) return new Answer(200, winView(admission.earlier, rain));
    if ('reason' in admission) return admission.reason === 'sold_out' ? MISS : refuse(admission.reason);
    if (!('win' in admission)) return PENDING;
    const [id, amount, prize] = admission.win;
    return new Answer(
      admission.repeat ? 200 : 201,
      winView({ ...ask, rainId, id, userId, amount, prize }, rain),
    );
  }
}

const pastTheLast = (field: string, maximum: number) =>
  invalid(field, 'out_of_range', `must be an integer from 1 to ${maximum}`, { minimum: 1, maximum });
