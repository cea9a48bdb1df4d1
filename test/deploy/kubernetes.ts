import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import {
  findProgram,
  freePort,
  makeCertificates,
  ManagedProcess,
  newSecret,
  TemporaryDirectory,
} from '../servers';
import { eventually } from '../support';

const SLOW_START = { timeoutMs: 120_000, intervalMs: 500 };

class Program extends ManagedProcess {
  start(name, flags, ready) {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    return this.launch({ program: findProgram(name), args, ready });
  }
}

/** A real API server and its etcd, on loopback. It has no nodes and no controllers, so nothing in it runs by itself. */
export class Kubernetes {
  private readonly directory = new TemporaryDirectory();
  private readonly programs = [new Program(), new Program()];
  private readonly token = newSecret();
  private url;
  private ca;

  async start() {
    const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const etcdFlags = {
      'data-dir': this.directory.join('etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    };
    await this.programs[0].start('etcd', etcdFlags, /ready to serve client requests/);

    const { caFile, certFile, keyFile } = await makeCertificates(this.directory.join('tls'));
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const signingKey = this.write('signing.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
    const port = await freePort();
    [this.url, this.ca] = [`https://127.0.0.1:${port}`, readFileSync(caFile)];
    const flags = {
      'etcd-servers': client,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'tls-cert-file': certFile,
      'tls-private-key-file': keyFile,
      'token-auth-file': this.write('tokens.csv', `${this.token},test,test,system:masters\n`),
      'service-cluster-ip-range': '10.0.0.0/24',
      'service-account-issuer': this.url,
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      'disable-admission-plugins': 'ServiceAccount',
    };
    await this.programs[1].start('kube-apiserver', flags, /Serving securely/);
    await eventually(() => this.call('GET', '/api/v1/namespaces/default'), SLOW_START);

    const config = {
      clusters: [{ name: 'test', cluster: { server: this.url, 'certificate-authority': caFile } }],
      users: [{ name: 'test', user: { token: this.token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'shop' } }],
      'current-context': 'test',
    };
    this.write('config', JSON.stringify(config));
  }

  async stop() {
    await Promise.all(this.programs.map((program) => program.kill()));
    await this.directory.remove();
  }

  /** A field that the server does not know is an error. A `body` that is a string is YAML. */
  async call(method, path, body?) {
    const isYaml = typeof body === 'string';
    const type = isYaml ? 'yaml' : method === 'PATCH' ? 'merge-patch+json' : 'json';
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': `application/${type}` };
    const sent = request(`${this.url}${path}?fieldValidation=Strict`, { method, headers, ca: this.ca });
    const [response] = await once(sent.end(isYaml ? body : JSON.stringify(body)), 'response');
    const answer = await json(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer.message}`);
    return answer;
  }

  /** Runs Helm on the chart and this server, with `values` as a file. */
  helm(args, values = {}) {
    const file = this.write('values.json', JSON.stringify(values));
    const env = {
      PATH: process.env.PATH,
      HOME: this.directory.path,
      KUBECONFIG: this.directory.join('config'),
    };
    return promisify(execFile)(findProgram('helm'), [...args, 'docker/chart', '--values', file], { env });
  }

  private write(name, text) {
    writeFileSync(this.directory.join(name), text, { mode: 0o600 });
    return this.directory.join(name);
  }
}
