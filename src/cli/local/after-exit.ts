import { spawn } from 'node:child_process';

/**
 * Runs a command once this process has ended, and returns a function that calls it off.
 * A shell waits for its end of a pipe to close, which unlike an exit handler also works after `kill -9`.
 */
export function afterExit(...command: string[]): () => void {
  const watcher = spawn('/bin/sh', ['-c', 'read -r _; "$@"', 'qiang-watcher', ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.unref();
  return () => void watcher.kill('SIGKILL');
}
