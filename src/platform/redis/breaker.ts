import { LRUCache } from 'lru-cache';

const OPEN_MS = 1_000;
const MAX_SCOPES = 10_000;

/** After a call in some scope goes unanswered, lets one call a second through there until one is answered. */
export class Breaker {
  private readonly nextTrialsMs = new LRUCache<string, number>({ max: MAX_SCOPES });

  allows(scope: string): boolean {
    const nextTrialMs = this.nextTrialsMs.get(scope);
    if (nextTrialMs === undefined) return true;
    if (performance.now() < nextTrialMs) return false;
    this.unanswered(scope);
    return true;
  }

  answered(scope: string): void {
    this.nextTrialsMs.delete(scope);
  }

  unanswered(scope: string): void {
    this.nextTrialsMs.set(scope, performance.now() + OPEN_MS);
  }
}
