import pLimit, { type LimitFunction } from 'p-limit';
import { signRehearsalToken } from '../../access';
import {
  type Call,
  finish,
  NO_ANSWER,
  type Offer,
  Pauses,
  pourIn,
  type Reply,
  Sender,
  shop,
  type Step,
} from '../../crowd';
import { type NewRehearsalView, StrainMeter } from '../../rehearsals';
import type { Sent } from './deployment';
import type { Plan } from './plan';
import { Testimony } from './testimony';
import { SLOW_MS, Timeline } from './timeline';

/** As long as `qiang/client` goes on trying. */
const PATIENCE_MS = 30_000;
/** How long answers are waited for once the sale is over. */
const LAST_ANSWERS_MS = 15_000;
/** A waiting room's first places are taken before the start, and so are shuffled. */
const EARLY_MS = 500;
/** For the error in taking the deployment's time from one answer. */
const CLOCK_MARGIN_MS = 50;
const STRAIN_INTERVAL_MS = 500;

/** The crowd of one rehearsal, from the first arrival to the last answer. */
export class Rush {
  readonly timeline: Timeline;
  /** The deployment's time at the timeline's start. */
  readonly startsAtMs: number;
  /** By person. */
  readonly testimonies: Testimony[] = [];
  readonly counts = { present: 0, ordered: 0, paid: 0 };
  private readonly pauses = new Pauses();
  private readonly sender: Sender;
  private readonly connections: LimitFunction;
  private isCutOff = false;

  constructor(
    private readonly plan: Plan,
    private readonly rehearsal: Sent<NewRehearsalView>,
  ) {
    this.startsAtMs = Date.parse(rehearsal.startsAt) + (plan.rate ? -EARLY_MS : CLOCK_MARGIN_MS);
    const untilStartMs = Math.max(this.startsAtMs - Date.parse(rehearsal.serverTime), 0);
    this.timeline = new Timeline(performance.now() + untilStartMs);
    this.sender = new Sender(plan.url);
    this.connections = pLimit(plan.connections);
  }

  async run(): Promise<void> {
    const { plan, timeline, pauses } = this;
    await pauses.wait(-timeline.nowMs);
    const meter = new StrainMeter();
    const noteStrain = () => timeline.strains.push({ atMs: timeline.nowMs, ...meter.read() });
    const timers = [
      setInterval(noteStrain, STRAIN_INTERVAL_MS),
      setTimeout(() => pauses.sendHome(), plan.saleSeconds * 1_000),
      setTimeout(() => this.cutOff(), plan.saleSeconds * 1_000 + LAST_ANSWERS_MS),
    ];
    const arrivals = { people: plan.crowd, seconds: plan.seconds, shape: plan.shape };
    await pourIn(arrivals, pauses, (person, lateMs) => this.visit(person, lateMs));
    noteStrain();
    meter.stop();
    timers.forEach(clearTimeout);
    this.sender.close();
  }

  /** Everyone leaves at once, answered or not. */
  cutOff(): void {
    this.isCutOff = true;
    this.pauses.sendHome();
    this.sender.close();
  }

  private async visit(person: number, lateMs: number): Promise<void> {
    const { plan, counts, pauses } = this;
    const { id, key, expiresAt } = this.rehearsal;
    const token = signRehearsalToken({ id, key, expiresAtMs: Date.parse(expiresAt) }, person);
    const testimony = (this.testimonies[person] = new Testimony());
    if (lateMs > SLOW_MS) this.timeline.latecomers++;
    const delivery = { options: [{ code: 'post', fee: 0 }] };
    const offer: Offer = { id, price: 0, roomId: plan.rate ? id : null, delivery };

    counts.present++;
    await shop(offer, { pauses, ask: (call) => this.ask(call, token, testimony) });
    counts.present--;
    if (testimony.steps.pay === 'done') counts.paid++;
    // Nobody need wait in line for a unit that cannot come back.
    if (counts.paid >= plan.stock && this.testimonies.length === plan.crowd) pauses.sendHome();
  }

  private async ask(call: Call<Step>, token: string, testimony: Testimony): Promise<Reply> {
    const untilMs = performance.now() + PATIENCE_MS;
    const lasts = () => !this.isCutOff && performance.now() < untilMs;
    const onSetback = (what: string) => {
      if (what !== 'rate_limited') testimony.lostTries.push(call.op);
    };
    const reply = await finish(call, () => this.exchange(call, token), {
      lasts,
      onSetback,
      outwaitsLimits: true,
    });
    const known = testimony.orderIds.length;
    testimony.hear(call.op, reply);
    this.counts.ordered += testimony.orderIds.length - known;
    return reply ?? NO_ANSWER;
  }

  private exchange(call: Call<Step>, token: string): Promise<Reply> {
    const askedAtMs = this.timeline.nowMs;
    return this.connections(async () => {
      const sentAtMs = this.timeline.nowMs;
      const reply = this.isCutOff ? NO_ANSWER : await this.sender.send(call, token);
      this.timeline.add(call.op, reply, askedAtMs, sentAtMs);
      return reply;
    });
  }
}
