/** Lets something happen only so many times in each second. */
export class Allowance {
  private second = -1;
  private used = 0;

  constructor(private readonly perSecond: number) {}

  get isSpent(): boolean {
    const second = Math.floor(performance.now() / 1_000);
    if (second !== this.second) [this.second, this.used] = [second, 0];
    return this.used >= this.perSecond;
  }

  use(): void {
    this.used++;
  }
}
