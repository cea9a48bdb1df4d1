const { execFileSync } = require('node:child_process');
const { generateKeyPairSync, sign, verify } = require('node:crypto');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

/** Fresh keys for RSA with SHA-256, which both WeChat Pay and Alipay sign with. */
class KeyPair {
  keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  privatePem = this.keys.privateKey.export({ type: 'pkcs8', format: 'pem' });
  publicPem = this.keys.publicKey.export({ type: 'spki', format: 'pem' });

  /** A certificate in PEM, which this key has signed itself. */
  certificate(name, serial, days = 365) {
    const cwd = mkdtempSync(join(tmpdir(), 'certificate-'));
    try {
      writeFileSync(join(cwd, 'key.pem'), this.privatePem);
      const args = `req -x509 -key key.pem -days ${days} -subj /CN=${name} -set_serial ${serial}`;
      return execFileSync('openssl', args.split(' '), { cwd, encoding: 'utf8' });
    } finally {
      rmSync(cwd, { recursive: true });
    }
  }

  sign(text) {
    return sign('sha256', Buffer.from(text), this.keys.privateKey).toString('base64');
  }

  signed(text, signature = '') {
    return verify('sha256', Buffer.from(text), this.keys.publicKey, Buffer.from(signature, 'base64'));
  }
}

module.exports = { KeyPair };
