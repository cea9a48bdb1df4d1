import { type Call, finish, type Reply, Sender } from '../../crowd';
import { type Page, SetupError } from '../../platform';
import type { NewRehearsalView, RehearsalOrderView, RehearsalView, VitalsView } from '../../rehearsals';
import type { Plan } from './plan';

const PATH = '/v1/admin/rehearsals';
const TIMEOUT_MS = 60_000;
const PATIENCE_MS = 30_000;

/** A view as JSON has it. */
export type Sent<View> = { [Field in keyof View]: View[Field] extends Date ? string : View[Field] };

/** The operators' routes of the deployment that is rehearsed. */
export class Deployment {
  private readonly sender: Sender;

  constructor(
    private readonly url: URL,
    private readonly adminToken: string,
  ) {
    this.sender = new Sender(url, TIMEOUT_MS);
  }

  /** It is tried once, since a second try would meet the first. One whose answer was lost expires by itself. */
  async begin({ stock, rate, payWithin, lifeSeconds }: Plan): Promise<Sent<NewRehearsalView>> {
    const asked = { stock, roomRate: rate, paymentWindowSeconds: payWithin, lifeSeconds };
    return this.bodyOf(await this.sender.send({ op: 'begin', path: PATH, asked }, this.adminToken));
  }

  find(id: string): Promise<Sent<RehearsalView>> {
    return this.get(`${PATH}/${id}`);
  }

  async ordersOf(id: string): Promise<RehearsalOrderView[]> {
    const orders: RehearsalOrderView[] = [];
    for (let after = ''; ;) {
      const page: Page<RehearsalOrderView> = await this.get(`${PATH}/${id}/orders?limit=500${after}`);
      orders.push(...page.items);
      if (!page.nextCursor) return orders;
      after = `&cursor=${page.nextCursor}`;
    }
  }

  async vitalsOf(id: string): Promise<Sent<VitalsView>[]> {
    return (await this.get<Page<Sent<VitalsView>>>(`${PATH}/${id}/vitals`)).items;
  }

  /** The names of the rules that its rows break. */
  async audit(id: string): Promise<string[]> {
    const { violations } = await this.get<{ violations: { invariant: string }[] }>(
      `/v1/admin/audit?saleId=${id}`,
    );
    return violations.map(({ invariant }) => invariant);
  }

  /** Returns whether all of it is gone. */
  async end(id: string): Promise<boolean> {
    const reply = await this.ask({ op: 'end', method: 'DELETE', path: `${PATH}/${id}` });
    return reply.code === 'not_found' || (reply.body as { removed?: boolean })?.removed === true;
  }

  close(): void {
    this.sender.close();
  }

  private async get<Body>(path: string): Promise<Body> {
    const reply = await this.ask({ op: 'read', method: 'GET', path });
    if (reply.code === 'not_found')
      throw new SetupError('The rehearsal has expired, or somebody has ended it.');
    return this.bodyOf(reply);
  }

  private async ask(call: Call): Promise<Reply> {
    const untilMs = performance.now() + PATIENCE_MS;
    let last: Reply = { status: 0 };
    const exchange = async () => (last = await this.sender.send(call, this.adminToken));
    await finish(call, exchange, { lasts: () => performance.now() < untilMs, outwaitsLimits: true });
    return last;
  }

  private bodyOf<Body>({ status, body, code, detail }: Reply): Body {
    const { href } = this.url;
    if (body && status < 300) return body as Body;
    if (status === 0) throw new SetupError(`${href} does not answer: ${this.sender.lastFailure}.`);
    if (status === 401) throw new SetupError(`${href} does not accept this ADMIN_TOKEN.`);
    if (code && code !== 'not_found') throw new SetupError(`${href} refused: ${detail ?? code}`);
    throw new SetupError(`${href} answered ${status}. Is that Qiang's address, and does it pass on ${PATH}?`);
  }
}
