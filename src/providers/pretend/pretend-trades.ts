import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckoutState } from '../provider';

export interface PretendTrade {
  id: string;
  title: string;
  amount: number;
  returnUrl: string;
  state: CheckoutState;
}

const withDates = (name: string, value: unknown) => (name === 'paidAt' ? new Date(value as string) : value);

/** The pretend provider's own books, a file for each checkout. Like a real one's, they outlast a restart of Qiang. */
export class PretendTrades {
  constructor(private readonly directory: string) {
    mkdirSync(directory, { recursive: true });
  }

  find(id: string): PretendTrade | undefined {
    const path = this.pathOf(id);
    return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8'), withDates) as PretendTrade) : undefined;
  }

  save(trade: PretendTrade): void {
    const path = this.pathOf(trade.id);
    writeFileSync(`${path}.new`, JSON.stringify(trade));
    renameSync(`${path}.new`, path);
  }

  private pathOf(id: string): string {
    return join(this.directory, `${encodeURIComponent(id)}.json`);
  }
}
