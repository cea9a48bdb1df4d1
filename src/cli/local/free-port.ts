import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

// Below the range that systems lend to outgoing connections, so that a stopped server gets its port back.
const FIRST_PORT = 12_000;
const LAST_PORT = 32_000;
const MAX_ATTEMPTS = 100;

export function isPortFree(port: number, host = '127.0.0.1'): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer();
    probe.once('error', () => resolve(false));
    probe.listen(port, host, () => probe.close(() => resolve(true)));
  });
}

/**
 * A port looks free while its server is starting or stopped. So this process holds the UDP port of the same number
 * until it ends, which keeps `freePort` from giving that number out again, here or in another process.
 */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const claim = createSocket('udp4').unref();
    claim.once('error', () => claim.close(() => resolve(false)));
    claim.bind(port, '127.0.0.1', () => resolve(true));
  });
}

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if ((await reserve(port)) && (await isPortFree(port))) return port;
  }
  throw new Error(`Found no free port between ${FIRST_PORT} and ${LAST_PORT}.`);
}
