const { once } = require('node:events');
const { connect, createServer } = require('node:net');

const HOST = '127.0.0.1';

/** Stands before a server on loopback, and can let a command through and then cut off its reply. */
class CuttingProxy {
  /** Decides, from a command's bytes, whether its reply is lost. */
  shouldCut = () => false;
  cutCount = 0;
  #server = createServer({ noDelay: true }, (client) => this.#join(client));

  constructor(serverPort) {
    this.serverPort = serverPort;
  }

  get port() {
    return this.#server.address().port;
  }

  async start() {
    await once(this.#server.listen(0, HOST), 'listening');
    return this;
  }

  stop() {
    this.#server.close();
  }

  #join(client) {
    const server = connect({ host: HOST, port: this.serverPort, noDelay: true });
    client.pipe(server).pipe(client);
    client.on('error', () => server.destroy());
    server.on('error', () => client.destroy());
    client.on('data', (command) => {
      if (!this.shouldCut(command)) return;
      // The reply proves that the command has run.
      server
        .unpipe(client)
        .once('data', () => {
          this.cutCount++;
          client.destroy();
          server.destroy();
        })
        .resume();
    });
  }
}

module.exports = { CuttingProxy };
