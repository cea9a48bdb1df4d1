import type { KeyObject } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Aes, Formatter, Hash, Rsa, Wechatpay } from 'wechatpay-axios-plugin';
import { present, type Settings } from '../../platform';
import { ProviderError } from '../provider';

const MAX_AGE_SECONDS = 300;

/** An answer that is not a success. WeChat Pay does not sign those. */
export class WechatPayError extends ProviderError {
  constructor(readonly code: string) {
    super(code);
  }
}

/** A `.catch()` handler that returns the error code if it is one of these, and throws any other error again. */
export const expecting =
  (...codes: string[]) =>
  (error: unknown): string => {
    if (error instanceof WechatPayError && codes.includes(error.code)) return error.code;
    throw error;
  };

interface Sealed {
  event_type: string;
  resource: { ciphertext: string; nonce: string; associated_data?: string };
}

/** WeChat Pay's API v3 through its SDK, which signs each request and verifies each success. */
export class WechatPayApi {
  readonly merchant: { appid: string; mchid: string };
  private readonly sdk: Wechatpay;
  private readonly privateKey: KeyObject;
  private readonly publicKey: KeyObject;

  constructor(private readonly settings: Settings) {
    this.merchant = { appid: present(settings.wechatpayAppId), mchid: present(settings.wechatpayMerchantId) };
    this.privateKey = present(settings.wechatpayPrivateKey);
    this.publicKey = present(settings.wechatpayPublicKey);
    this.sdk = new Wechatpay({
      mchid: this.merchant.mchid,
      serial: present(settings.wechatpaySerial),
      privateKey: this.privateKey.export({ format: 'pem', type: 'pkcs8' }),
      certs: { [present(settings.wechatpayPublicKeyId)]: this.publicKey },
      baseURL: settings.wechatpayApiUrl,
      timeout: settings.providerTimeoutSeconds * 1_000,
      // While a merchant has both certificates and a public key, this header picks the key that signs the answer.
      headers: { 'Wechatpay-Serial': present(settings.wechatpayPublicKeyId) },
      proxy: false,
      maxRedirects: 0,
    });
  }

  /** The SDK rewrites capitals in a path, so the path has the placeholder `{number}` and the value is passed apart. */
  get<T>(path: string, params: object = {}, number?: string): Promise<T> {
    return dataOf(this.sdk.chain(path).get<T>({ params, number }));
  }

  post<T>(path: string, body: object, number?: string): Promise<T> {
    return dataOf(this.sdk.chain(path).post<object, { data: T }>(body, { number }));
  }

  /** A bill is not signed, so it is checked against the hash that came with its address. */
  async download(address: string, sha1: string): Promise<Buffer> {
    const { pathname, searchParams } = new URL(address);
    const options = {
      params: Object.fromEntries(searchParams),
      responseType: 'arraybuffer' as const,
      transformResponse: [],
    };
    const file = await dataOf(this.sdk.chain(pathname.slice(1)).get<Buffer>(options));
    if (Hash.sha1(file) !== sha1.toLowerCase()) throw new ProviderError('the bill does not match its hash');
    return file;
  }

  /** What the JSAPI in WeChat's browser, or a mini program, needs in order to pay. */
  appParametersFor(prepayId: string): Record<string, string> {
    const signed = {
      appId: this.merchant.appid,
      timeStamp: String(Formatter.timestamp()),
      nonceStr: Formatter.nonce(),
      package: `prepay_id=${prepayId}`,
    };
    const paySign = Rsa.sign(Formatter.joinedByLineFeed(...Object.values(signed)), this.privateKey);
    return { ...signed, signType: 'RSA', paySign };
  }

  /**
   * Verifies and decrypts a notification. It returns `undefined` for a bad signature, which WeChat Pay also sends on
   * purpose to test merchants.
   */
  open<T>(body: Buffer, headers: IncomingHttpHeaders): { type: string; content: T } | undefined {
    const [time = '', nonce = '', signature = ''] = ['timestamp', 'nonce', 'signature'].map((name) =>
      String(headers[`wechatpay-${name}`]),
    );
    const text = body.toString();
    const isFresh = Math.abs(Formatter.timestamp() - Number(time)) <= MAX_AGE_SECONDS;
    if (!isFresh || !Rsa.verify(Formatter.response(time, nonce, text), signature, this.publicKey))
      return undefined;
    const { event_type: type, resource } = JSON.parse(text) as Sealed;
    const key = present(this.settings.wechatpayApiV3Key);
    try {
      const content = Aes.AesGcm.decrypt(resource.ciphertext, key, resource.nonce, resource.associated_data);
      return { type, content: JSON.parse(content) as T };
    } catch {
      return undefined;
    }
  }
}

async function dataOf<T>(answering: Promise<{ data: T }>): Promise<T> {
  try {
    return (await answering).data;
  } catch (error) {
    const { status = 0, data } =
      (error as { response?: { status: number; data?: { code?: unknown } } }).response ?? {};
    throw status >= 400 && typeof data?.code === 'string' ? new WechatPayError(data.code) : error;
  }
}
