import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Between, type Repository } from 'typeorm';
import { idsOf, indexBy, overwriting, pairsIn, Sql, Tx } from '../platform';
import { type Buyer, nameOfBuyer } from '../seckill';
import { type NumberedTicket, Rank, Ticket } from './ticket.entities';

const SELECT = 'SELECT t.*, r.number, o.status AS orderStatus';
const ITS_NUMBER =
  'LEFT JOIN ranks r FORCE INDEX (one_per_ticket) ON r.saleId = t.saleId AND r.ticketId = t.id';
const ITS_ORDER = 'LEFT JOIN orders o FORCE INDEX (PRIMARY) ON o.id = t.orderId AND o.saleId = t.saleId';
const BY_NUMBER = `${SELECT} FROM ranks r FORCE INDEX (PRIMARY)
  STRAIGHT_JOIN tickets t ON t.saleId = r.saleId AND t.id = r.ticketId ${ITS_ORDER} WHERE r.saleId = ?`;
const IS_LISTED = `t.saleId = ? AND t.id > ? AND t.state <> 'unlisted'`;
const CHANGING = overwriting(
  'state',
  'reason',
  'orderId',
  'metadata',
  'boughtAfter',
  'calledAt',
  'passEndsAtMs',
);

/** Tickets and their numbers. The queries that a crowd or a draw runs are written by hand, for their index hints. */
@Injectable()
export class TicketsRepository {
  @InjectRepository(Rank) private readonly ranks!: Repository<Rank>;

  /** Each user's last ticket, by `nameOfBuyer`. */
  async ofUsers(sql: Sql, users: Buyer[]): Promise<Map<string, NumberedTicket>> {
    if (users.length === 0) return new Map();
    const [condition, values] = pairsIn(users, 'saleId', 'userId', 't.');
    const statement = `${SELECT} FROM tickets t FORCE INDEX (one_per_user) ${ITS_NUMBER} ${ITS_ORDER} WHERE ${condition}`;
    const tickets = await sql.rows<NumberedTicket>(statement, values);
    tickets.sort((a, b) => a.rejoins - b.rejoins);
    return indexBy(tickets, nameOfBuyer);
  }

  /** For a raffle before its draw, in the order of their ids. */
  listedAfter(sql: Sql, saleId: string, afterId: string, limit: number): Promise<NumberedTicket[]> {
    const statement = `SELECT t.*, NULL AS number, NULL AS orderStatus FROM tickets t FORCE INDEX (PRIMARY)
      WHERE ${IS_LISTED} ORDER BY t.id LIMIT ?`;
    return sql.rows(statement, [saleId, afterId, limit]);
  }

  async listedIdsAfter(sql: Sql, saleId: string, afterId: string, limit: number): Promise<string[]> {
    const statement = `SELECT t.id FROM tickets t FORCE INDEX (PRIMARY) WHERE ${IS_LISTED} ORDER BY t.id LIMIT ?`;
    return idsOf(await sql.rows(statement, [saleId, afterId, limit]));
  }

  /** In the order of their numbers. */
  numberedAfter(sql: Sql, saleId: string, number: number, count: number): Promise<NumberedTicket[]> {
    const statement = `${BY_NUMBER} AND r.number BETWEEN ? AND ? ORDER BY r.number`;
    return sql.rows(statement, [saleId, number + 1, number + count]);
  }

  /** In the order given. */
  async withNumbers(sql: Sql, saleId: string, numbers: number[]): Promise<NumberedTicket[]> {
    if (numbers.length === 0) return [];
    const found = await sql.rows<NumberedTicket>(`${BY_NUMBER} AND r.number IN (?)`, [saleId, numbers]);
    const byNumber = indexBy(found, ({ number }) => number);
    return numbers.flatMap((number) => byNumber.get(number) ?? []);
  }

  async numberOf(sql: Sql, saleId: string, ticketId: string): Promise<number | undefined> {
    return (await sql.use(this.ranks).findOneBy({ saleId, ticketId }))?.number;
  }

  /** How many of the `count` ranks after this one are stored. */
  countRanksAfter(sql: Sql, saleId: string, rank: number, count: number): Promise<number> {
    return sql.use(this.ranks).countBy({ saleId, number: Between(rank + 1, rank + count) });
  }

  /** Stores the tickets that have `changed`. Those of them that have `joined` are new, and so are their numbers. */
  queueSave(tx: Tx, changed: Iterable<NumberedTicket>, joined: NumberedTicket[]): void {
    const rows = [...changed].map(({ number, orderStatus, ...row }) => row);
    const ranks = joined.flatMap(({ saleId, number, id }) =>
      number ? { saleId, number, ticketId: id } : [],
    );
    tx.queueInsert(Ticket, rows, CHANGING);
    tx.queueInsert(Rank, ranks);
  }

  /** A draw always gives the same ranks, so those that another worker has written stay. */
  queueRanks(tx: Tx, ranks: Rank[]): void {
    tx.queueInsert(Rank, ranks, 'number = number');
  }
}
