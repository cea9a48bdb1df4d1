import { Injectable } from '@nestjs/common';
import { UserBulkhead } from '../access';
import { type NumberedTicket, TicketsRepository } from '../lines';
import {
  byId,
  Database,
  distinct,
  mapPage,
  onlyPage,
  type Page,
  PageQuery,
  refuse,
  type Result,
  Sql,
  toPage,
} from '../platform';
import { type Buyer, hasRanks, nameOfBuyer, Sale, SalesRepository, Stock } from '../seckill';
import { TicketsQuery } from './raffles.dto';
import { RafflesRepository } from './raffles.repository';
import {
  PublicTicketView,
  publicTicketView,
  RaffleView,
  raffleView,
  TicketView,
  ticketView,
} from './raffles.view';

/**
 * What users, operators and the public see of raffles and tickets. There is no snapshot, so the order of the reads
 * matters: the raffle, then the sale, then tickets. That way a frozen raffle has its final count, and a drawn one's
 * tickets have ranks.
 */
@Injectable()
export class RaffleLookupsService {
  /** A crowd polls the raffle and its own tickets, so requests that come together share one read. */
  private readonly readRaffle = this.database.batchedRead(async (sql, ids: string[]) => {
    const wanted = distinct(ids);
    const [raffles, sales] = await Promise.all([
      this.raffles.findAll(sql, wanted).then(byId),
      this.sales.findAll(sql, wanted).then(byId),
    ]);
    return ids.map((id) => ({ raffle: raffles.get(id), sale: sales.get(id), now: sql.now }));
  });

  readonly ticketOf = this.database.batchedRead(
    async (sql, users: Buyer[]): Promise<Result<TicketView>[]> => {
      const saleIds = distinct(users.map(({ saleId }) => saleId));
      const [sales, tickets] = await Promise.all([
        this.sales.findAll(sql, saleIds).then(byId),
        this.tickets.ofUsers(sql, users),
      ]);
      return users.map((user) => {
        const [sale, ticket] = [sales.get(user.saleId), tickets.get(nameOfBuyer(user))];
        return sale && ticket && !sale.roomId ? ticketView(ticket, sale, sql.now) : refuse('not_found');
      });
    },
  );

  constructor(
    private readonly database: Database,
    private readonly bulkhead: UserBulkhead,
    private readonly sales: SalesRepository,
    private readonly raffles: RafflesRepository,
    private readonly tickets: TicketsRepository,
  ) {}

  async raffle(id: string): Promise<Result<RaffleView>> {
    const { raffle, sale, now } = await this.readRaffle(id);
    return raffle && sale ? raffleView(raffle, sale, now) : refuse('not_found');
  }

  async publicRaffle(id: string): Promise<Result<RaffleView>> {
    const { raffle, sale, now } = await this.readRaffle(id);
    if (!raffle || !sale || isHidden(sale, now)) return refuse('not_found');
    const view = raffleView(raffle, sale, now);
    return sale.figuresHiddenAt && !raffle.frozenAt ? { ...view, ticketCount: null } : view;
  }

  /** It is empty until the list is frozen. */
  publicTickets(id: string, query: PageQuery): Promise<Result<Page<PublicTicketView>>> {
    const read = async (sql: Sql) => {
      const [raffle, sale] = await Promise.all([this.raffles.find(sql, id), this.sales.find(sql, id)]);
      if (!raffle || !sale || isHidden(sale, sql.now)) return refuse('not_found');
      if (!raffle.frozenAt) return onlyPage([]);
      return this.pageOf(sql, sale, query, publicTicketView);
    };
    return this.bulkhead.run(() => this.database.session(read));
  }

  allTickets(saleId: string, query: TicketsQuery): Promise<Result<Page<TicketView>>> {
    const { userId } = query;
    return this.database.session(async (sql) => {
      const sale = await this.sales.find(sql, saleId);
      if (!sale) return refuse('not_found');
      if (sale.roomId) return onlyPage([]);
      if (userId === undefined) return this.pageOf(sql, sale, query, ticketView);
      const found = await this.tickets.ofUsers(sql, [{ saleId, userId }]);
      return onlyPage([...found.values()].map((ticket) => ticketView(ticket, sale, sql.now)));
    });
  }

  /** By rank once there are ranks, and by id before. The cursor is a ticket's id either way. */
  private async pageOf<View>(
    sql: Sql,
    sale: Sale,
    { limit, cursor }: PageQuery,
    view: (ticket: NumberedTicket, sale: Sale, now: Date) => View,
  ): Promise<Page<View>> {
    const byRank = async () => {
      const rank = cursor ? await this.tickets.numberOf(sql, sale.id, cursor) : 0;
      return rank === undefined ? [] : this.tickets.numberedAfter(sql, sale.id, rank, limit + 1);
    };
    const rows = await (hasRanks(sale)
      ? byRank()
      : this.tickets.listedAfter(sql, sale.id, cursor ?? '', limit + 1));
    const page = toPage(rows, limit, ({ id }) => id);
    return mapPage(page, (ticket) => view(ticket, sale, sql.now));
  }
}

const isHidden = (sale: Sale, now: Date) => !new Stock(sale, []).isVisible(now.getTime());
