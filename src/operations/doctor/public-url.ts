import { diagnosis, type Diagnosis, isRecord } from '../../platform';

const TIMEOUT_MS = 5_000;
/** Names that are kept for examples, and lead nowhere. */
const EXAMPLE = /(^|\.)(example|invalid|example\.(com|net|org))$/;
const LOCAL = /^(localhost|\[::1\]|(127|10)(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2})$/;

/** Whether providers and buyers who go to `PUBLIC_URL` will find a Qiang there with these providers. */
export async function checkPublicUrl(publicUrl: string, providers: string[]): Promise<Diagnosis[]> {
  const { protocol, hostname } = new URL(publicUrl);
  if (EXAMPLE.test(hostname))
    return [
      diagnosis(
        'failed',
        `${publicUrl} is only an example. Set PUBLIC_URL to where the internet reaches Qiang.`,
      ),
    ];
  const reached = await reach(`${publicUrl.replace(/\/$/, '')}/v1/providers`, providers);
  if (LOCAL.test(hostname))
    return [
      reached,
      diagnosis('warning', `No provider can reach ${hostname}, so payments are found only by asking.`),
    ];
  return protocol === 'https:'
    ? [reached]
    : [reached, diagnosis('failed', 'Providers notify only over HTTPS. Serve Qiang at an https:// address.')];
}

async function reach(address: string, providers: string[]): Promise<Diagnosis> {
  let response: Response;
  try {
    response = await fetch(address, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return diagnosis(
      'failed',
      `${address} gives no answer (${cause?.code ?? name}). Start Qiang, and check the name, the certificate and the firewall.`,
    );
  }
  const body: unknown = await response.json().catch(() => undefined);
  const items = response.ok && isRecord(body) ? body.items : undefined;
  if (!Array.isArray(items))
    return diagnosis(
      'failed',
      `${address} answers ${response.status}, and not as Qiang does. The proxy must pass it on, with no login and no redirect.`,
    );
  const missing = providers.filter((name) => !items.some((item) => isRecord(item) && item.name === name));
  return missing.length > 0
    ? diagnosis(
        'failed',
        `The Qiang at PUBLIC_URL does not have ${missing.join(' or ')}. Give every process the same settings.`,
      )
    : diagnosis('ok', `Qiang answers at ${address}.`);
}
