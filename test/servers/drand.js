const { createHash, randomBytes } = require('node:crypto');
const { once } = require('node:events');
const { createServer } = require('node:http');
const { bls12_381: bls } = require('@noble/curves/bls12-381');

const sha256 = (bytes) => createHash('sha256').update(bytes).digest();

/** A chain of drand on loopback, with quicknet's scheme and a key of its own. It signs any round that it is asked for. */
class DrandStandIn {
  /** `up`, `down`, `silent`, `forging`, which signs with another key, or `uncompressed`, which spells its signatures so. */
  mood = 'up';
  #key = bls.utils.randomPrivateKey();

  info = {
    public_key: Buffer.from(bls.getPublicKeyForShortSignatures(this.#key)).toString('hex'),
    period: 3,
    genesis_time: 1_700_000_000,
    hash: randomBytes(32).toString('hex'),
    groupHash: randomBytes(32).toString('hex'),
    schemeID: 'bls-unchained-g1-rfc9380',
    metadata: { beaconID: 'stand-in' },
  };

  async start() {
    this.server = createServer(({ url }, response) => {
      if (this.mood === 'silent') return;
      const [, round] = /^\/public\/(\d+)$/.exec(url) ?? [];
      const body =
        this.mood !== 'down' && (round ? this.beaconOf(Number(round)) : url === '/info' && this.info);
      response.writeHead(body ? 200 : 500, { connection: 'close' }).end(body ? JSON.stringify(body) : '');
    });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  beaconOf(round, key = this.mood === 'forging' ? bls.utils.randomPrivateKey() : this.#key) {
    const message = Buffer.alloc(8);
    message.writeBigUInt64BE(BigInt(round));
    const point = bls.G1.Point.fromHex(
      bls.signShortSignature(sha256(message), key, { DST: 'BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_' }),
    );
    const signature = Buffer.from(point.toBytes(this.mood !== 'uncompressed'));
    return { round, randomness: sha256(signature).toString('hex'), signature: signature.toString('hex') };
  }
}

module.exports = { DrandStandIn };
