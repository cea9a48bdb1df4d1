export {
  type Chain,
  hashOfChain,
  isSigned,
  roundAfter,
  type SignedRound,
  timeOfRound,
  isHex,
  isKnownScheme,
  isSeconds,
} from './drand-chain';
export { type Check, CHECKS, type Noted, type Verdict, verifyRaffle } from './verify-raffle';
