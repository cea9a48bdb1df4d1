import { type KeyObject, X509Certificate } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Aes, Formatter, Hash, Rsa, Wechatpay } from 'wechatpay-axios-plugin';
import { present, type Settings, SetupError } from '../../platform';
import { type Pace, ProviderError, TooManyCalls } from '../provider';

const MAX_AGE_SECONDS = 300;
const TOO_MANY = 429;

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
  readonly mchid: string;
  readonly certificates: X509Certificate[];
  private readonly sdk: Wechatpay;
  private readonly privateKey: KeyObject;
  /** WeChat Pay's keys, by what `Wechatpay-Serial` calls them. While a merchant switches, either kind may sign. */
  private readonly keys = new Map<string, KeyObject>();
  /** The one of those that Qiang encrypts with: the public key, or else the certificate that lasts longest. */
  private readonly serial: string;

  constructor(
    private readonly settings: Settings,
    private readonly pace: Pace,
  ) {
    const { wechatpayPublicKeyId: keyId, wechatpayPublicKey, wechatpayPlatformCertificates } = settings;
    this.mchid = present(settings.wechatpayMerchantId);
    this.privateKey = present(settings.wechatpayPrivateKey);
    this.certificates = wechatpayPlatformCertificates?.map((pem) => new X509Certificate(pem)) ?? [];
    // A serial number may be written with or without its leading zeros.
    for (const { serialNumber, publicKey } of this.certificates)
      this.keys.set(serialNumber, publicKey).set(serialNumber.replace(/^0+/, ''), publicKey);
    if (keyId) this.keys.set(keyId, present(wechatpayPublicKey));
    if (this.keys.has(present(settings.wechatpaySerial)))
      throw new SetupError(
        "WECHATPAY_SERIAL must be that of your own certificate, and not of one of WeChat Pay's",
      );
    const [latest] = this.certificates.toSorted((a, b) => Date.parse(b.validTo) - Date.parse(a.validTo));
    this.serial = keyId ?? present(latest).serialNumber;
    this.sdk = new Wechatpay({
      mchid: this.mchid,
      serial: present(settings.wechatpaySerial),
      privateKey: this.privateKey.export({ format: 'pem', type: 'pkcs8' }),
      certs: Object.fromEntries(this.keys),
      baseURL: settings.wechatpayApiUrl,
      timeout: settings.providerTimeoutSeconds * 1_000,
      // While a merchant has both certificates and a public key, this header also asks for the public key.
      headers: { 'Wechatpay-Serial': this.serial },
      proxy: false,
      maxRedirects: 0,
    });
  }

  /** The SDK rewrites capitals in a path, so the path has the placeholder `{number}` and the value is passed apart. */
  get<T>(path: string, params: object = {}, number?: string): Promise<T> {
    return this.send(() => this.sdk.chain(path).get<T>({ params, number }));
  }

  post<T>(path: string, body: object, number?: string): Promise<T> {
    return this.send(() => this.sdk.chain(path).post<object, { data: T }>(body, { number }));
  }

  /** A bill is not signed, so it is checked against the hash that came with its address. */
  async download(address: string, sha1: string): Promise<Buffer> {
    const { pathname, searchParams } = new URL(address);
    const options = {
      params: Object.fromEntries(searchParams),
      responseType: 'arraybuffer' as const,
      transformResponse: [],
    };
    const file = await this.send(() => this.sdk.chain(pathname.slice(1)).get<Buffer>(options));
    if (Hash.sha1(file) !== sha1.toLowerCase()) throw new ProviderError('the bill does not match its hash');
    return file;
  }

  /** What the JSAPI in WeChat's browser, or a mini program, needs in order to pay. */
  webParametersFor(appId: string, prepayId: string): Record<string, string> {
    const signed = {
      appId,
      timeStamp: String(Formatter.timestamp()),
      nonceStr: Formatter.nonce(),
      package: `prepay_id=${prepayId}`,
    };
    return { ...signed, signType: 'RSA', paySign: this.sign(signed) };
  }

  /** What WeChat's SDK in a mobile app needs. */
  appParametersFor(appid: string, prepayid: string): Record<string, string> {
    const signed = { appid, timestamp: String(Formatter.timestamp()), noncestr: Formatter.nonce(), prepayid };
    return { ...signed, partnerid: this.mchid, package: 'Sign=WXPay', sign: this.sign(signed) };
  }

  /** For a field such as a person's name. */
  encrypt(text: string): string {
    return Rsa.encrypt(text, present(this.keys.get(this.serial)));
  }

  get hasPublicKey(): boolean {
    return this.settings.wechatpayPublicKey !== null;
  }

  knowsKey(headers: IncomingHttpHeaders): boolean {
    return this.keys.has(String(headers['wechatpay-serial']));
  }

  /**
   * Verifies and decrypts a notification. It returns `undefined` for a bad signature, which WeChat Pay also sends on
   * purpose to test merchants.
   */
  open<T>(body: Buffer, headers: IncomingHttpHeaders): { type: string; content: T } | undefined {
    const [time = '', nonce = '', signature = '', serial = ''] = [
      'timestamp',
      'nonce',
      'signature',
      'serial',
    ].map((name) => String(headers[`wechatpay-${name}`]));
    const text = body.toString();
    const isFresh = Math.abs(Formatter.timestamp() - Number(time)) <= MAX_AGE_SECONDS;
    const publicKey = this.keys.get(serial);
    if (!isFresh || !publicKey || !Rsa.verify(Formatter.response(time, nonce, text), signature, publicKey))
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

  private sign(fields: Record<string, string>): string {
    return Rsa.sign(Formatter.joinedByLineFeed(...Object.values(fields)), this.privateKey);
  }

  private async send<T>(request: () => Promise<{ data: T }>): Promise<T> {
    await this.pace();
    try {
      return (await request()).data;
    } catch (error) {
      const { status = 0, data } =
        (error as { response?: { status: number; data?: { code?: unknown } } }).response ?? {};
      const code = typeof data?.code === 'string' ? data.code : undefined;
      if (status === TOO_MANY) throw new TooManyCalls(code ?? 'FREQUENCY_LIMITED');
      throw status >= 400 && code ? new WechatPayError(code) : error;
    }
  }
}
