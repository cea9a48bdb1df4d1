import { Logger } from '@nestjs/common';
import { createRemoteJWKSet, customFetch } from 'jose/jwks/remote';
import { keyOfJwk, type SigningKey } from './signing-keys';

const TIMEOUT_MS = 3_000;
/** Anyone can send a token with an unknown key id, so that must not set the pace of fetching. */
const COOL_DOWN_MS = 2_000;
const MAX_BYTES = 256 * 1024;
const MAX_KEYS = 32;

/**
 * Follows the key set at JWT_JWKS_URL, which jose fetches and holds. It is told when to, because by itself it
 * would stop using the keys while the host is away, and ask that host again for every token.
 */
export class Jwks {
  /** Whether the last fetch worked, so that a key which is not known is surely not the host's. */
  isCurrent = false;
  /** Why the last fetch failed. */
  trouble?: string;

  private readonly logger = new Logger(Jwks.name);
  private readonly remote: ReturnType<typeof createRemoteJWKSet>;
  private updating = Promise.resolve();
  private nextFetchMs = 0;
  private lastKeys = '';

  constructor(
    url: string,
    private readonly onChange: (keys: SigningKey[]) => void,
  ) {
    this.remote = createRemoteJWKSet(new URL(url), {
      timeoutDuration: TIMEOUT_MS,
      [customFetch]: fetchSmall,
    });
  }

  /** Resolves when the keys are as fresh as they may be made now. It never fails. */
  refresh(): Promise<void> {
    if (!this.remote.reloading && performance.now() >= this.nextFetchMs) this.updating = this.update();
    return this.updating;
  }

  private async update(): Promise<void> {
    try {
      await this.remote.reload();
      const listed = this.remote.jwks()?.keys ?? [];
      if (listed.length > MAX_KEYS) throw new Error(`it has more than ${MAX_KEYS} keys`);
      const keys = listed.flatMap((jwk) => keyOfJwk(jwk) ?? []);
      if (JSON.stringify(keys) !== this.lastKeys) this.onChange(keys);
      this.lastKeys = JSON.stringify(keys);
      this.isCurrent = true;
      this.trouble = undefined;
      if (keys.length === 0) this.logger.warn('JWT_JWKS_URL lists no key for RS256, ES256 or EdDSA');
    } catch (error) {
      this.isCurrent = false;
      const { message, cause } = error as Error & { cause?: Error };
      this.trouble = cause?.message ?? message;
      this.logger.warn(`Cannot read JWT_JWKS_URL: ${this.trouble}`);
    }
    this.nextFetchMs = performance.now() + COOL_DOWN_MS;
  }
}

/** jose reads a body of any size. */
async function fetchSmall(url: string, options: RequestInit): Promise<Response> {
  const { status, body } = await fetch(url, options);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES} bytes`);
    chunks.push(chunk);
  }
  if (status !== 200) throw new Error(`it answered ${status}`);
  return new Response(Buffer.concat(chunks));
}
