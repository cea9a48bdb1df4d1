import { createConnection } from 'mysql2/promise';
import { randomUUID } from 'node:crypto';
import { cp } from 'node:fs/promises';
import { Agent } from 'node:http';
import { chromium } from 'playwright-core';
import { signToken } from '../../dist/src/access';
import { findProgram, newSecret, qiangArgs } from '../servers';
import { Client, DevProcess, inSeconds, unique } from '../support';
import { decided } from '../support/tries';

/** The first is Chromium without its windows, which needs much less CPU. */
const BROWSERS = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** Here the API only sets the scene, so a request that a busy machine leaves open is sent again with its key. */
class PatientClient extends Client {
  send(method, path, body?, options = {}) {
    const key = method === 'POST' ? randomUUID() : null;
    const send = () => super.send(method, path, body, { key, ...options });
    return path.startsWith('/v1/') ? decided(send) : send();
  }
}

/** `qiang dev`, and a browser to visit it with. */
class Stage extends DevProcess {
  agent = new Agent();
  readOnlyToken = newSecret();
  /** Whatever a page threw, or tried to load against its Content-Security-Policy. */
  faults = [];

  async start() {
    this.env.READ_ONLY_TOKENS = `auditor:${this.readOnlyToken}`;
    this.env.TEST_LOAD_CACHE = process.env.TEST_LOAD_CACHE;
    await cp(process.env.TEST_MIGRATED_MYSQL, this.directory.join('.data/mysql'), { recursive: true });
    await super.start([process.execPath, ...qiangArgs()]);
    this.adminToken = this.settings.ADMIN_TOKEN;
    this.admin = new PatientClient({ token: this.adminToken, agent: this.agent, nextUrl: () => this.url });
    this.browser = await chromium.launch({
      executablePath: process.env.QIANG_CHROMIUM ?? findProgram(...BROWSERS),
      args: ['--disable-gpu'],
    });
  }

  async end() {
    await this.browser?.close();
    await this.remove();
  }

  async newPage(options = {}) {
    const context = await this.browser.newContext({ locale: 'en', timezoneId: 'Asia/Shanghai', ...options });
    // Some waits span a hundred requests, as an audit of everything does.
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('console', (message) => {
      // Bull Board asks for web fonts, which the policy is there to block.
      const isBlocked =
        /Content Security Policy|TrustedHTML/.test(message.text()) &&
        !/fonts\.googleapis/.test(message.text());
      if (isBlocked) this.faults.push(message.text());
    });
    return page;
  }

  async visit(path, options = {}) {
    const page = await this.newPage(options);
    await page.goto(this.url + path);
    return page;
  }

  /** The narrowest that is still sold. */
  phone(path = '/demo/', options = {}) {
    return this.visit(path, { viewport: { width: 320, height: 568 }, ...options });
  }

  async post(path, body?) {
    const answer = await this.admin.post(`/v1/admin/${path}`, body);
    expect([path, answer.body?.code]).toEqual([path, undefined]);
    return answer.body;
  }

  async read(path) {
    return (await this.admin.get(`/v1/admin/${path}`)).body;
  }

  createSale(fields = {}) {
    const sale = { sku: unique('cup'), title: unique('Cup'), price: 500, endsAt: inSeconds(3600) };
    return this.post('sales', { ...sale, releases: [{ quantity: 20 }], ...fields });
  }

  async sql(text, values) {
    const mysql = await createConnection(this.settings.MYSQL_URL);
    return mysql.query(text, values).finally(() => mysql.end());
  }

  /** Holds a row, so that what needs it stays pending. */
  async whileLocked(table, id, work) {
    const mysql = await createConnection(this.settings.MYSQL_URL);
    await mysql.beginTransaction();
    await mysql.query('SELECT id FROM ?? WHERE id = ? FOR UPDATE', [table, id]);
    await work().finally(() => mysql.end());
  }

  user(userId) {
    const token = signToken({ jwtSecret: this.settings.JWT_SECRET }, userId);
    return new PatientClient({ token, agent: this.agent, nextUrl: () => this.url });
  }

  async order(sale, userId, terms = {}) {
    const { body } = await this.user(userId).post(`/v1/sales/${sale.id}/purchases`, terms);
    expect(body).toMatchObject({ orderId: expect.any(String) });
    return body.orderId;
  }

  /** An order whose payment the host has reported. */
  async paidOrder(sale, userId = unique('buyer')) {
    const orderId = await this.order(sale, userId);
    await this.post(`orders/${orderId}/payments`, {
      provider: 'bank',
      reference: unique('ch'),
      amount: sale.price,
    });
    return this.read(`orders/${orderId}`);
  }

  async console(hash = '', { token = this.adminToken, ...options } = {}) {
    const page = await this.visit(`/console/${hash}`, options);
    await page.locator('[name=token]').fill(token);
    await page.keyboard.press('Enter');
    await page.getByRole('navigation').waitFor();
    return page;
  }
}

/** `moreSettings` is called once earlier `beforeAll` hooks have run. */
export function useStage(moreSettings = () => ({})) {
  const stage = new Stage();
  beforeAll(() => {
    Object.assign(stage.env, moreSettings());
    return stage.start();
  });
  afterEach(async () => {
    await Promise.all(stage.browser.contexts().map((context) => context.close()));
    expect(stage.faults.splice(0)).toEqual([]);
  });
  afterAll(() => stage.end());
  return stage;
}
