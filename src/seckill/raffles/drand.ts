import { Inject, Injectable } from '@nestjs/common';
import { isRecord, isText, Outage, refuse, type Result, SETTINGS, type Settings } from '../../platform';
import { type Chain, isHex, isKnownScheme, isSeconds, isSigned, type SignedRound } from '../../verifier';
import { OfferDto } from '../sales.dto';

const TIMEOUT_MS = 3_000;

const NO_CHAIN = refuse(
  'beacon_required',
  "Without a beacon, whoever can read MySQL could rig the draw. Set DRAND_URL to a chain's address, or to off to accept that.",
);

/** The drand chain at `DRAND_URL`. It is never called inside a transaction. An `Outage` says why it failed. */
@Injectable()
export class Drand {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  /** The chain that new sales commit to. Nothing if none is a raffle, or if `DRAND_URL` is `off`. */
  async chainFor(offers: Pick<OfferDto, 'raffle'>[]): Promise<Result<Chain | undefined>> {
    const { drandUrl } = this.settings;
    if (drandUrl === 'off' || !offers.some(({ raffle }) => raffle)) return undefined;
    if (!drandUrl) return NO_CHAIN;
    return this.read('info')
      .then(chainOf)
      .catch((error: unknown) => {
        if (!(error instanceof Outage)) throw error;
        return refuse('try_again', `A raffle needs its drand chain, and ${error.message}.`);
      });
  }

  /** It is verified against the raffle's own chain, whatever `DRAND_URL` serves by now. */
  async signedRound(chain: Chain, round: number): Promise<SignedRound> {
    const { randomness, signature, previous_signature: previous } = await this.read(`public/${round}`);
    const previousSignature = isHex(previous) ? previous : null;
    const signed = isHex(randomness) &&
      isHex(signature) && { round, randomness, signature, previousSignature };
    if (signed && (await isSigned(chain, signed))) return signed;
    throw new Outage("drand's answer is not signed by the raffle's chain");
  }

  private async read(path: string): Promise<Record<string, unknown>> {
    const { drandUrl } = this.settings;
    if (!drandUrl || drandUrl === 'off') throw new Outage('DRAND_URL names no chain');
    const url = `${drandUrl.replace(/\/$/, '')}/${path}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => undefined);
    const body: unknown = await response?.json().catch(() => undefined);
    if (response?.ok && isRecord(body)) return body;
    throw new Outage(
      response ? `drand answered ${response.ok ? 'with no JSON' : response.status}` : 'drand gave no answer',
    );
  }
}

function chainOf(info: Record<string, unknown>): Chain {
  const { hash, public_key: publicKey, schemeID: scheme, genesis_time: genesisTime, period, metadata } = info;
  if (!isHex(hash) || !isHex(publicKey) || !isSeconds(genesisTime) || !isSeconds(period))
    throw new Outage('DRAND_URL does not serve the /info of a chain');
  if (!isKnownScheme(scheme))
    throw new Outage('the chain at DRAND_URL has a scheme that Qiang cannot verify');
  const beaconId = isRecord(metadata) && isText(metadata.beaconID, 64) ? metadata.beaconID : 'default';
  const groupHash = isHex(info.groupHash) ? info.groupHash : '';
  return { hash, publicKey, scheme, genesisTime, period, groupHash, beaconId };
}
