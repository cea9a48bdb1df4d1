import { Core1798200000000 } from './1798200000000-core';
import { Operators1798200000100 } from './1798200000100-operators';
import { Access1798200500000 } from './1798200500000-access';
import { Payments1798300000000 } from './1798300000000-payments';
import { PunctualPayers1798400000000 } from './1798400000000-punctual-payers';
import { RefundSteps1798400000100 } from './1798400000100-refund-steps';
import { Restocks1798400000200 } from './1798400000200-restocks';
import { PurchaseKeys1798500000000 } from './1798500000000-purchase-keys';
import { LostCommits1798600000000 } from './1798600000000-lost-commits';
import { WebhookStop1798600000100 } from './1798600000100-webhook-stop';
import { Corrections1798700000000 } from './1798700000000-corrections';
import { Providers1798800000000 } from './1798800000000-providers';
import { Promotions1798900000000 } from './1798900000000-promotions';
import { Raffles1799000000000 } from './1799000000000-raffles';
import { Rains1799100000000 } from './1799100000000-rains';
import { MorningAfter1799200000000 } from './1799200000000-morning-after';
import { ShardKeys1799300000000 } from './1799300000000-shard-keys';
import { GateFilter1799400000000 } from './1799400000000-gate-filter';
import { StoredSettings1799400000100 } from './1799400000100-stored-settings';
import { MissingRefundSteps1799400000101 } from './1799400000101-missing-refund-steps';
import { PromotionTerms1799400000200 } from './1799400000200-promotion-terms';
import { ErasureAndFullAudit1799400000300 } from './1799400000300-erasure-and-full-audit';
import { SaleListings1799400000400 } from './1799400000400-sale-listings';
import { CheaperOrders1799500000000 } from './1799500000000-cheaper-orders';
import { ProviderAccounts1799600000001 } from './1799600000001-provider-accounts';
import { WaitingRooms1799700000000 } from './1799700000000-waiting-rooms';
import { Delivery1799800000000 } from './1799800000000-delivery';
import { WinningsAndTopUps1800000000000 } from './1800000000000-winnings-and-top-ups';
import { RainGuards1800000000001 } from './1800000000001-rain-guards';
import { ToppedUpPackets1800000000002 } from './1800000000002-topped-up-packets';
import { TopUpsAndPayouts1800000000100 } from './1800000000100-top-ups-and-payouts';
import { Attempts1800100000000 } from './1800100000000-attempts';
import { MoneyByDay1800100000100 } from './1800100000100-money-by-day';
import { EarlyRemovals1800100000200 } from './1800100000200-early-removals';
import { Rehearsals1800200000000 } from './1800200000000-rehearsals';
import { Recovery1800200000100 } from './1800200000100-recovery';
import { Traces1800300000000 } from './1800300000000-traces';

/** Every migration. TypeORM orders them by the timestamp that ends the class name. */
export const migrations = [
  Core1798200000000,
  Operators1798200000100,
  Access1798200500000,
  Payments1798300000000,
  PunctualPayers1798400000000,
  RefundSteps1798400000100,
  Restocks1798400000200,
  PurchaseKeys1798500000000,
  LostCommits1798600000000,
  WebhookStop1798600000100,
  Corrections1798700000000,
  Providers1798800000000,
  Promotions1798900000000,
  Raffles1799000000000,
  Rains1799100000000,
  MorningAfter1799200000000,
  ShardKeys1799300000000,
  GateFilter1799400000000,
  StoredSettings1799400000100,
  MissingRefundSteps1799400000101,
  PromotionTerms1799400000200,
  ErasureAndFullAudit1799400000300,
  SaleListings1799400000400,
  CheaperOrders1799500000000,
  ProviderAccounts1799600000001,
  WaitingRooms1799700000000,
  Delivery1799800000000,
  WinningsAndTopUps1800000000000,
  RainGuards1800000000001,
  ToppedUpPackets1800000000002,
  TopUpsAndPayouts1800000000100,
  Attempts1800100000000,
  MoneyByDay1800100000100,
  EarlyRemovals1800100000200,
  Rehearsals1800200000000,
  Recovery1800200000100,
  Traces1800300000000,
];
