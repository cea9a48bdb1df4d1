import type { Problem } from 'qiang/client';

const told = new Set<string>();

/** Says once, in the browser's console, what only the shop can mend. */
export function tellDeveloper(message: string): void {
  if (!told.has(message)) console.error(`Qiang: ${message}`);
  told.add(message);
}

const answers = (url: string, method: string) =>
  fetch(url, { method, cache: 'no-store' }).then(
    ({ ok }) => ok,
    () => false,
  );

/**
 * To a script, a refused origin looks like a lost connection. But any origin may load `elements.js`, so if that comes
 * and the API does not, the origin is the reason.
 */
export async function explainNoStart(baseUrl: string, { status }: Problem): Promise<void> {
  if (status === 404) return tellDeveloper(`There is no Qiang at ${baseUrl}. Set base-url to its address.`);
  if (status !== 0 || !(await answers(`${baseUrl}/elements.js`, 'HEAD'))) return;
  if (await answers(`${baseUrl}/v1/info`, 'GET')) return;
  tellDeveloper(
    `This page may not call ${baseUrl}. Add ${location.origin} to CORS_ORIGINS there, and restart it.`,
  );
}
