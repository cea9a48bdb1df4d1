import { StockView } from '../seckill';

/** The settings that a crowd may run into, as the process that answered has them. */
export class RehearsalSettingsView {
  /** Such as `20/1`, or `off`. */
  rateLimitIp!: string;
  rateLimitUser!: string;
  mysqlPoolSize!: number;
}

export class NewRehearsalView {
  /** It is also the id of its sale, and of that sale's waiting room. */
  id!: string;
  /** Signs the tokens of its crowd. It is shown only here. */
  key!: string;
  startsAt!: Date;
  expiresAt!: Date;
  serverTime!: Date;
  settings!: RehearsalSettingsView;
}

export class RehearsalView {
  id!: string;
  expiresAt!: Date;
  stock!: StockView;
}

export class RehearsalOrderView {
  id!: string;
  userId!: string;
  status!: string;
}

/** How one process fared in about half a second. */
export class VitalsView {
  /** The end of that time. */
  at!: Date;
  host!: string;
  pid!: number;
  role!: 'api' | 'worker' | 'all';
  /** The percentage of the time in which it had work. */
  busy!: number;
  /** The percentage of one core that it got. */
  cpu!: number;
  /** The longest that work had to wait for the process. */
  lagMs!: number;
  /** Round trips. There is none if the server did not answer. */
  mysqlMs!: number | null;
  redisMs!: number | null;
  /** How long the oldest purchase in the sale's journal had waited for its commit. */
  journalAgeMs!: number;
}

export class RehearsalEndView {
  /** If not, the workers remove the rest. */
  removed!: boolean;
}
