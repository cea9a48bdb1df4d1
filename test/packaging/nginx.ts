import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { findProgram, freePort, ManagedProcess, TemporaryDirectory } from '../servers';

/** The shipped configuration, with only its addresses and its scratch directory changed. */
export class Nginx extends ManagedProcess {
  directory = new TemporaryDirectory();

  async start(upstreams, edit = (config) => config) {
    const port = await freePort();
    const config = edit(readFileSync('docker/nginx.conf', 'utf8'))
      .replace(/server api:3000(.*)/, (_, rest) =>
        upstreams.map(({ url }) => `server ${new URL(url).host}${rest}`).join('\n'),
      )
      .replace('listen 8080', `listen 127.0.0.1:${port}`)
      .replace('stderr error', 'stderr notice')
      .replaceAll('/tmp/', `${this.directory.path}/`);
    // Started by root, Nginx runs its workers as another user, who must reach the bodies that they buffer.
    chmodSync(this.directory.path, 0o711);
    writeFileSync(this.directory.join('nginx.conf'), config);
    const args = ['-e', 'stderr', '-c', this.directory.join('nginx.conf'), '-g', 'daemon off;'];
    await this.launch({ program: findProgram('nginx'), args, ready: /start worker process/ });
    this.url = `http://127.0.0.1:${port}`;
  }
}
