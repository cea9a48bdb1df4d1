import { AlipaySdk } from 'alipay-sdk';
import { createPublicKey, type KeyObject, X509Certificate } from 'node:crypto';
import { present, type Settings, SetupError } from '../../platform';
import { inChina } from '../china';
import { type Pace, ProviderError, TooManyCalls } from '../provider';

export const TIME = 'yyyy-MM-dd HH:mm:ss';
/** The message for an answer that claims success, and is not signed with Alipay's key. */
export const UNVERIFIED = 'the signature of its answer is wrong';
const SUCCESS = '10000';
const TOO_MANY = '40005';

export type Fields = Partial<Record<string, string>>;

const pemOf = (key: KeyObject) =>
  String(key.export({ format: 'pem', type: key.type === 'private' ? 'pkcs8' : 'spki' })).trim();

/** The SDK would give the time in the process's own zone. */
export const stamp = () => ({ timestamp: inChina(Date.now()).toFormat(TIME) });

/** With no signature at all, the SDK would throw an error that does not have the answer. */
class Sdk extends AlipaySdk {
  override checkResponseSign(
    answer: string,
    key: string,
    signature: string | undefined,
    traceId: string,
  ): void {
    super.checkResponseSign(answer, key, signature ?? '', traceId);
  }
}

/** Alipay's gateway through its SDK, with certificates if the settings have them, and otherwise with a public key. */
export class AlipayGateway {
  readonly sdk: AlipaySdk;

  constructor(
    settings: Settings,
    private readonly pace: Pace,
  ) {
    const {
      alipayAppCertificate: own,
      alipayPublicCertificate: theirs,
      alipayRootCertificate: root,
    } = settings;
    const privateKey = present(settings.alipayPrivateKey);
    const alipayPublicKey = theirs
      ? new X509Certificate(theirs[0]).publicKey
      : present(settings.alipayPublicKey);
    if (alipayPublicKey.equals(createPublicKey(privateKey)))
      throw new SetupError(
        `${theirs ? 'ALIPAY_PUBLIC_CERTIFICATE' : 'ALIPAY_PUBLIC_KEY'} must be Alipay's (支付宝公钥), and not your application's own`,
      );
    if (own && !new X509Certificate(own[0]).checkPrivateKey(privateKey))
      throw new SetupError('ALIPAY_APP_CERTIFICATE must be the certificate of ALIPAY_PRIVATE_KEY');
    this.sdk = new Sdk({
      appId: present(settings.alipayAppId),
      privateKey: pemOf(privateKey),
      alipayPublicKey: pemOf(alipayPublicKey),
      appCertContent: own?.[0],
      alipayPublicCertContent: theirs?.[0],
      alipayRootCertContent: root?.join('\n'),
      keyType: 'PKCS8',
      gateway: settings.alipayApiUrl,
      timeout: settings.providerTimeoutSeconds * 1_000,
      camelcase: false,
    });
    // The SDK hands these to node:crypto, which would parse their text again for every signature.
    Object.assign(this.sdk.config, { privateKey, alipayPublicKey });
  }

  /** Returns a success, or an answer whose `sub_code` is one of `refusals`. Any other answer is thrown. */
  async call(method: string, bizContent: object, refusals: string[] = [], more = {}): Promise<Fields> {
    await this.pace();
    const answer = (await this.sdk
      .exec(`alipay.${method}`, { ...stamp(), ...more, bizContent }, { validateSign: true })
      .catch(explainUnverified)) as Fields;
    if (answer.code === SUCCESS || refusals.includes(answer.sub_code ?? '')) return answer;
    throw errorOf(answer);
  }
}

function errorOf({ code, sub_code: reason = `code ${code}` }: Fields): ProviderError {
  return code === TOO_MANY ? new TooManyCalls(reason) : new ProviderError(reason);
}

/** The gateway's own errors, whose codes start with `isv.`, may be unsigned. They are believed only as failures. */
function explainUnverified(error: Error & { responseDataRaw?: string }): never {
  const field = (name: string) =>
    new RegExp(`"${name}":"([\\w.-]{1,64})"`).exec(error.responseDataRaw ?? '')?.[1];
  const answer = { code: field('code'), sub_code: field('sub_code') };
  if (!answer.code) throw error;
  throw answer.sub_code?.startsWith('isv.') ? errorOf(answer) : new ProviderError(UNVERIFIED);
}
