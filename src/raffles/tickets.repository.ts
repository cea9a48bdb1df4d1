import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Between, type Repository } from 'typeorm';
import { idsOf, indexBy, overwriting, pairsIn, Sql, Tx } from '../platform';
import { type Buyer, nameOfBuyer } from '../seckill';
import { Rank, type RankedTicket, Ticket } from './ticket.entities';

const WITH_RANK = 'SELECT t.*, r.number AS `rank`';
const BY_TICKET =
  'LEFT JOIN ranks r FORCE INDEX (one_per_ticket) ON r.saleId = t.saleId AND r.ticketId = t.id';
const IS_LISTED = `t.saleId = ? AND t.id > ? AND t.state <> 'unlisted'`;

/** Tickets and their ranks. The queries that a crowd or a draw runs are written by hand, for their index hints. */
@Injectable()
export class TicketsRepository {
  @InjectRepository(Rank) private readonly ranks!: Repository<Rank>;

  /** By `nameOfBuyer`. */
  async ofUsers(sql: Sql, users: Buyer[]): Promise<Map<string, RankedTicket>> {
    const [condition, values] = pairsIn(users, 'saleId', 'userId', 't.');
    const statement = `${WITH_RANK} FROM tickets t FORCE INDEX (one_per_user) ${BY_TICKET} WHERE ${condition}`;
    return indexBy(await sql.rows<RankedTicket>(statement, values), nameOfBuyer);
  }

  /** In the order of their ids. */
  listedAfter(sql: Sql, saleId: string, afterId: string, limit: number): Promise<RankedTicket[]> {
    const statement = `SELECT t.*, NULL AS \`rank\` FROM tickets t FORCE INDEX (PRIMARY) WHERE ${IS_LISTED} ORDER BY t.id LIMIT ?`;
    return sql.rows(statement, [saleId, afterId, limit]);
  }

  async listedIdsAfter(sql: Sql, saleId: string, afterId: string, limit: number): Promise<string[]> {
    const statement = `SELECT t.id FROM tickets t FORCE INDEX (PRIMARY) WHERE ${IS_LISTED} ORDER BY t.id LIMIT ?`;
    return idsOf(await sql.rows(statement, [saleId, afterId, limit]));
  }

  /** In the order of their ranks. */
  rankedAfter(sql: Sql, saleId: string, rank: number, count: number): Promise<RankedTicket[]> {
    return sql.rows(
      `${WITH_RANK} FROM ranks r FORCE INDEX (PRIMARY) STRAIGHT_JOIN tickets t ON t.saleId = r.saleId AND t.id = r.ticketId
       WHERE r.saleId = ? AND r.number BETWEEN ? AND ? ORDER BY r.number`,
      [saleId, rank + 1, rank + count],
    );
  }

  async rankOf(sql: Sql, saleId: string, ticketId: string): Promise<number | undefined> {
    return (await sql.use(this.ranks).findOneBy({ saleId, ticketId }))?.number;
  }

  /** How many of the `count` ranks after this one are stored. */
  countRanksAfter(sql: Sql, saleId: string, rank: number, count: number): Promise<number> {
    return sql.use(this.ranks).countBy({ saleId, number: Between(rank + 1, rank + count) });
  }

  /** Inserts new tickets and updates changed ones. */
  queueSave(tx: Tx, tickets: RankedTicket[]): void {
    const rows = tickets.map(({ rank, ...row }) => row);
    tx.queueInsert(Ticket, rows, overwriting('state', 'reason', 'orderId', 'metadata', 'boughtAfter'));
  }

  /** A draw always gives the same ranks, so those that another worker has written stay. */
  queueRanks(tx: Tx, ranks: Rank[]): void {
    tx.queueInsert(Rank, ranks, 'number = number');
  }
}
