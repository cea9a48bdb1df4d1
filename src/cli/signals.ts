import type { Serving } from './serve';

const SHUTDOWN_TIMEOUT_MS = 20_000;

/** Shuts down gracefully at SIGTERM or Ctrl-C. Nothing is lost if that takes too long and is cut short. */
export function stopOnSignal(serving: Pick<Serving, 'close'>): void {
  let stopping = false;
  const stop = () => {
    if (stopping) return;
    stopping = true;
    setTimeout(() => process.exit(1), SHUTDOWN_TIMEOUT_MS);
    void serving.close().then(() => process.exit(0));
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);
}
