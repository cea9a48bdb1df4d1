import { createHash } from 'node:crypto';
import { bls12_381 as bls } from '@noble/curves/bls12-381';
import { Ranking } from '../../src/raffles/ranking';
import { hashOfChain, isSigned, publicNameOf, roundAfter, timeOfRound } from '../../src/verifier/drand-chain';
import { ranked } from './tickets';

/** drand's quicknet and its round 1000, as the League of Entropy publishes them. */
const QUICKNET = {
  hash: '52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971',
  publicKey:
    '83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a',
  scheme: 'bls-unchained-g1-rfc9380',
  genesisTime: 1692803367,
  period: 3,
  groupHash: 'f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e',
  beaconId: 'quicknet',
};
const ROUND = {
  round: 1000,
  signature:
    'b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39',
  randomness: 'fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd',
  previousSignature: null,
};

it("accepts a true round of quicknet, and not as another round's", async () => {
  expect([await isSigned(QUICKNET, ROUND), await isSigned(QUICKNET, { ...ROUND, round: 1001 })]).toEqual([
    true,
    false,
  ]);
});

describe('one signature, written in other ways', () => {
  const { ORDER: modulus } = bls.fields.Fp;
  const sha256 = (hex) => createHash('sha256').update(hex, 'hex').digest('hex');
  const hexOf = (...numbers) => numbers.map((number) => number.toString(16).padStart(96, '0')).join('');
  const numberOf = (hex) => BigInt(`0x${hex}`);
  const [COMPRESSED, SIGN] = [1n << 383n, 1n << 381n];
  const key = '17'.repeat(32);
  const messageOf = (round) => sha256(round.toString(16).padStart(16, '0'));

  /** The first round whose leading coordinate leaves room to add the modulus without touching the flags. */
  function roundWithRoom(sign) {
    for (let round = 1; ; round++) {
      const signature = Buffer.from(sign(Buffer.from(messageOf(round), 'hex'))).toString('hex');
      if ((numberOf(signature.slice(0, 96)) % SIGN) + modulus < SIGN) return { round, signature };
    }
  }

  async function acceptedOf(chain, round, spellings) {
    const accepted = [];
    for (const [name, signature] of Object.entries(spellings))
      if (await isSigned(chain, { round, signature, randomness: sha256(signature), previousSignature: null }))
        accepted.push(name);
    return accepted;
  }

  it('is refused on a chain with short signatures', async () => {
    const publicKey = Buffer.from(bls.getPublicKeyForShortSignatures(key)).toString('hex');
    const { round, signature } = roundWithRoom((message) =>
      bls.signShortSignature(message, key, { DST: 'BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_' }),
    );
    const { x, y } = bls.G1.Point.fromHex(signature).toAffine();
    const spellings = {
      canonical: signature,
      uncompressed: hexOf(x, y),
      'uncompressed with the sign flag': hexOf(x + SIGN, y),
      'uncompressed with the modulus added to x': hexOf(x + modulus, y),
      'uncompressed with the modulus added to y': hexOf(x, y + modulus),
      'the modulus added': hexOf(numberOf(signature) + modulus),
      'the other sign': hexOf(numberOf(signature) ^ SIGN),
      'no flag for compression': hexOf(numberOf(signature) - COMPRESSED),
      capitals: signature.toUpperCase(),
    };
    expect(await acceptedOf({ ...QUICKNET, publicKey }, round, spellings)).toEqual(['canonical']);
  });

  it('is refused on a chain with long signatures', async () => {
    const publicKey = Buffer.from(bls.getPublicKey(key)).toString('hex');
    const { round, signature } = roundWithRoom((message) => bls.sign(message, key));
    const [first, second] = [signature.slice(0, 96), signature.slice(96)].map(numberOf);
    const spellings = {
      canonical: signature,
      'the modulus added to the first half': hexOf(first + modulus, second),
      'the modulus added to the second half': hexOf(first, second + modulus),
      'the other sign': hexOf(first ^ SIGN, second),
      'no flag for compression': hexOf(first - COMPRESSED, second),
    };
    const chain = { ...QUICKNET, publicKey, scheme: 'pedersen-bls-unchained' };
    expect(await acceptedOf(chain, round, spellings)).toEqual(['canonical']);
  });

  it('is refused on a chain over BN254', async () => {
    // A test key, and its signature of round 1.
    const publicKey =
      '22bdea795f8a4ee267d3b7ead99adb2e4a1e14ad61d661e2701ea136b1937bf40949a2813b807317d4973cdccb674bf242774da07a52139d2281281df757073815765a62ae07d3bf776a7fd0e54d6c2dd587ac40f42d46145f56a697c76b8d4f10a54f5335ee03c39cf79bdea8bd2c689691af1724dc5d150b04940d3264e14c';
    const signature =
      '0873316f0539d79ee1c9a27af31b2a57578952f2cbcf0a49c306f3324ceaa5f723d6cea1484602ddf7af2e1ce3dcb5dfc5fe1ac6496f67e6e5e073beb4056a51';
    const fieldOrder = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47n;
    const [x, y] = [signature.slice(0, 64), signature.slice(64)];
    const raised = (hex) => (numberOf(hex) + fieldOrder).toString(16);
    const spellings = {
      canonical: signature,
      'the modulus added to x': raised(x) + y,
      'the modulus added to y': x + raised(y),
      'a tail': `${signature}00`,
    };
    const chain = { ...QUICKNET, publicKey, scheme: 'bls-bn254-unchained-on-g1' };
    expect(await acceptedOf(chain, 1, spellings)).toEqual(['canonical']);
  });
});

it('knows quicknet by its key and its clock, and not by the hash that it is given', () => {
  expect([hashOfChain(QUICKNET), publicNameOf(QUICKNET)]).toEqual([QUICKNET.hash, 'quicknet']);
  expect(publicNameOf({ ...QUICKNET, genesisTime: QUICKNET.genesisTime + 3 })).toBeUndefined();
});

it('takes the first round that is at least 30 s after the freeze', () => {
  const roundMs = (1692803367 + 999 * 3) * 1_000;
  expect(timeOfRound(QUICKNET, 1000).getTime()).toBe(roundMs);
  expect([33_000, 32_999, 30_000, 29_999].map((ms) => roundAfter(QUICKNET, new Date(roundMs - ms)))).toEqual([
    999, 1000, 1000, 1001,
  ]);
});

it.each([0, 1, 3_000])('ranks %d tickets as one sort of their hashes does', (length) => {
  const [proof, ids] = [
    { seed: 's', beacon: '', listHash: 'h' },
    Array.from({ length }, (_, index) => `ticket${index}`),
  ];
  const ranking = new Ranking(proof);
  ranking.add(ids);
  expect([...ranking.runs(500)].flatMap((run) => run.ids)).toEqual(ranked(ids, proof));
});
