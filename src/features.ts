import { ATTEMPTS } from './attempts';
import { CHECKOUTS } from './checkouts';
import { DELIVERY } from './delivery';
import { LINES } from './lines';
import { ORDERS } from './orders';
import { PACKETS } from './packets';
import { PAYMENTS } from './payments';
import { PAYOUTS } from './payouts';
import { declareTables, type Feature } from './platform';
import { PROMOTIONS } from './promotions';
import { RAFFLES } from './raffles';
import { RAINS } from './rains';
import { RECOVERY } from './recovery';
import { REFUNDS } from './refunds';
import { REHEARSALS } from './rehearsals';
import { ROOMS } from './rooms';
import { SECKILL } from './seckill';
import { SHARED_TABLES } from './shared.tables';
import { TAKE_BACKS } from './take-backs';
import { TOP_UPS } from './top-ups';
import { WALLETS } from './wallets';

/** Each comes after those that it builds on. The list needs no running Nest, so the commands use it too. */
export const FEATURES: Feature[] = [
  WALLETS,
  PACKETS,
  SECKILL,
  ORDERS,
  PROMOTIONS,
  LINES,
  ROOMS,
  RAFFLES,
  REFUNDS,
  RAINS,
  TAKE_BACKS,
  ATTEMPTS,
  PAYMENTS,
  CHECKOUTS,
  DELIVERY,
  PAYOUTS,
  TOP_UPS,
  REHEARSALS,
  RECOVERY,
];

/** The names of all tables. The platform needs their shard keys and cannot import a feature, so it is told of them here. */
export const TABLES = declareTables([...FEATURES.map(({ tables = {} }) => tables), SHARED_TABLES]);
