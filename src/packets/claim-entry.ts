import type { Entry } from '../gate';
import type { Claim } from './packet.entities';
import type { Guess } from './passphrase';

export interface ClaimRequest extends Guess {
  groups?: string[];
  /** The user solved a challenge for this packet. */
  proved?: boolean;
}

/** The share that the gate drew, and the cents and shares that it believed were left. */
export interface DrawnShare {
  share: number;
  cents: number;
  shares: number;
}

/** A tuple, because it may travel from a worker to the process that waits for it. */
export type ClaimWin = [amount: number, position: number, claimedAtMs: number];

export function winOf({ amount, position, claimedAt }: Claim): ClaimWin {
  return [amount, position, claimedAt.getTime()];
}

export type ClaimEntry = Entry<ClaimRequest, DrawnShare>;
