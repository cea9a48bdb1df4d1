const OPEN_MS = 1_000;

/** After a call goes unanswered, lets one call a second through until one is answered. */
export class Breaker {
  private nextTrialMs: number | null = null;

  allows(): boolean {
    if (this.nextTrialMs === null) return true;
    if (performance.now() < this.nextTrialMs) return false;
    this.unanswered();
    return true;
  }

  answered(): void {
    this.nextTrialMs = null;
  }

  unanswered(): void {
    this.nextTrialMs = performance.now() + OPEN_MS;
  }
}
