import { createClient } from 'qiang/client';

let dialogKey: string | undefined;

/** Gives whatever a dialog sends its `Idempotency-Key`, so that the action log knows a retry on any route. */
export async function withKey<T>(key: string, submit: () => Promise<T>): Promise<T> {
  dialogKey = key;
  try {
    return await submit();
  } finally {
    dialogKey = undefined;
  }
}

/** A page says at once that a call has failed, and its reads come round again by themselves. */
const SETTINGS = { baseUrl: '', retryForMs: 0, key: () => dialogKey };

/** For a call that goes through every row of something. */
export const LONG_WORK_MS = 30 * 60_000;

export let api = createClient(SETTINGS);

/** `onRefused` is called once, at the first 401 for this token. */
export function setToken(token: string | undefined, onRefused?: () => void): void {
  const client = createClient({
    ...SETTINGS,
    token,
    onProblem({ status }) {
      if (status !== 401 || api !== client) return;
      setToken(undefined);
      onRefused?.();
    },
  });
  api = client;
}
