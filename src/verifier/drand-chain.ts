import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils';
import type { ChainClient, RandomnessBeacon } from 'drand-client';

/** A raffle's round comes this long after its list is public, so that nobody can know it while the list can change. */
const BEACON_DELAY_MS = 30_000;

/** The chains that the League of Entropy runs, by their hashes. */
const PUBLIC_CHAINS: Partial<Record<string, string>> = {
  '52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971': 'quicknet',
  '8990e7a9aaed2ffed73dbd7092123d6f289930540d7651336225dc172e51b2ce': 'default',
};

const BLS12_381_MODULUS =
  0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaabn;
const BN254_MODULUS = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47n;

/** For each of drand's schemes, whether a signature is written in the one way that the chain publishes it. */
const CANONICAL_FORMS = new Map<string, (signature: string) => boolean>([
  ['pedersen-bls-chained', (signature) => isCompressedBlsPoint(signature, 2)],
  ['pedersen-bls-unchained', (signature) => isCompressedBlsPoint(signature, 2)],
  ['bls-unchained-on-g1', (signature) => isCompressedBlsPoint(signature, 1)],
  ['bls-unchained-g1-rfc9380', (signature) => isCompressedBlsPoint(signature, 1)],
  // This curve's points are published uncompressed, as x and y.
  ['bls-bn254-unchained-on-g1', (signature) => areBelow(BN254_MODULUS, signature, { count: 2, bytes: 32 })],
]);

/** A chain of drand. Its times are in seconds. */
export interface Chain {
  hash: string;
  publicKey: string;
  scheme: string;
  genesisTime: number;
  period: number;
  groupHash: string;
  beaconId: string;
}

export interface SignedRound {
  round: number;
  randomness: string;
  signature: string;
  /** Only in a chain whose rounds build on each other. */
  previousSignature: string | null;
}

export const isHex = (value: unknown): value is string =>
  typeof value === 'string' && /^([0-9a-f]{2}){1,127}$/.test(value);

/** A chain's hash holds 32 bits of a period, so no other number may pass for one. */
export const isSeconds = (value: unknown): value is number =>
  Number.isInteger(value) && Number(value) > 0 && Number(value) < 2 ** 32;

export function timeOfRound({ genesisTime, period }: Chain, round: number): Date {
  return new Date((genesisTime + (round - 1) * period) * 1_000);
}

/** The first round that comes at least 30 s after the freeze. */
export function roundAfter({ genesisTime, period }: Chain, frozenAt: Date): number {
  const sinceGenesisMs = frozenAt.getTime() + BEACON_DELAY_MS - genesisTime * 1_000;
  return Math.max(Math.ceil(sinceGenesisMs / (period * 1_000)), 0) + 1;
}

/** Worked out as drand does, since the hash that comes with a chain proves nothing about its key or its clock. */
export function hashOfChain({ period, genesisTime, publicKey, groupHash, beaconId }: Chain): string {
  const clock = new DataView(new ArrayBuffer(12));
  clock.setUint32(0, period);
  clock.setBigInt64(4, BigInt(genesisTime));
  const name = utf8ToBytes(beaconId === 'default' ? '' : beaconId);
  return bytesToHex(
    sha256(concatBytes(new Uint8Array(clock.buffer), hexToBytes(publicKey + groupHash), name)),
  );
}

export const publicNameOf = (chain: Chain) => PUBLIC_CHAINS[hashOfChain(chain)];

export const isKnownScheme = (value: unknown): value is string =>
  typeof value === 'string' && CANONICAL_FORMS.has(value);

/** Whether the hex is exactly `count` numbers of that many bytes, each below the modulus. */
function areBelow(modulus: bigint, hex: string, { count, bytes }: { count: number; bytes: number }): boolean {
  const numbers = hex.match(new RegExp(`.{${bytes * 2}}`, 'g')) ?? [];
  return hex.length === count * bytes * 2 && numbers.every((number) => BigInt(`0x${number}`) < modulus);
}

/** Its first three bits say "compressed", "at infinity" and the sign of y. The rest is x, in one number or two. */
function isCompressedBlsPoint(hex: string, count: number): boolean {
  const firstDigit = parseInt(hex.charAt(0), 16);
  const x = `${firstDigit & 0b0001}${hex.slice(1)}`;
  return (firstDigit & 0b1100) === 0b1000 && areBelow(BLS12_381_MODULUS, x, { count, bytes: 48 });
}

/**
 * The library accepts many spellings of one signature. The randomness is the hash of the spelling, so whoever could
 * choose among them could choose among as many draws.
 */
function isCanonical(
  { scheme }: Chain,
  { signature, randomness }: Omit<SignedRound, 'previousSignature'>,
): boolean {
  return (
    isHex(signature) &&
    CANONICAL_FORMS.get(scheme)?.(signature) === true &&
    randomness === bytesToHex(sha256(hexToBytes(signature)))
  );
}

/** Whether the chain's key signed this round. It makes no request: the library's client is handed the round. */
export async function isSigned(
  chain: Chain,
  { previousSignature, ...signed }: SignedRound,
): Promise<boolean> {
  if (!isCanonical(chain, signed)) return false;
  // Its curves are large, and most processes and pages never need them.
  const { fetchBeacon } = await import('drand-client');
  const { hash, publicKey, scheme, genesisTime, period, groupHash, beaconId } = chain;
  const info = {
    hash,
    period,
    groupHash,
    public_key: publicKey,
    genesis_time: genesisTime,
    schemeID: scheme,
    metadata: { beaconID: beaconId },
  };
  const get = () =>
    Promise.resolve({ ...signed, previous_signature: previousSignature ?? undefined } as RandomnessBeacon);
  const client: ChainClient = {
    options: { disableBeaconVerification: false, noCache: false },
    chain: () => ({ baseUrl: '', info: () => Promise.resolve(info) }),
    get,
    latest: get,
  };
  return fetchBeacon(client, signed.round).then(
    () => true,
    () => false,
  );
}
