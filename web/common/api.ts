import { createClient } from 'qiang/client';

let dialogKey: string | undefined;

/** While a dialog is open, its change has one `Idempotency-Key`, so that Qiang and its action log know a retry. */
export const setDialogKey = (key: string | undefined) => void (dialogKey = key);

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
