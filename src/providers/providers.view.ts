export class ProviderView {
  name!: string;
  /** The first is the default. */
  channels!: string[];
}

export class TroubledTaskView {
  kind!:
    'close' | 'expire' | 'poll' | 'look' | 'refund' | 'dispute' | 'top-up' | 'payout' | 'stray' | 'statement';
  /** The checkout, the refund, the top-up, the payout, the order of a dispute, or the day. */
  id!: string;
  tries!: number;
  trouble!: string;
  /** When it is tried next. */
  dueAt!: Date;
}

export class AdminProviderView extends ProviderView {
  /** Whether it has statements to check. */
  hasStatements!: boolean;
  /** The calls a second that its setting allows, over all processes. */
  rateLimit!: number;
  /** Those that Qiang allows itself now, which is fewer for a while after a 429. */
  rate!: number;
  /** Questions to the provider that wait for a worker. */
  dueTasks!: number;
  /** Those whose last try failed. They are tried again, ever more rarely, and at least hourly. */
  troubledTasks!: number;
  /** The 20 of those that have failed most often. */
  troubles!: TroubledTaskView[];
}
