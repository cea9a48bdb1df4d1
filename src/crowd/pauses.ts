/** The waits of a whole crowd, which can all be ended at once. An `AbortSignal` is slow with this many listeners. */
export class Pauses {
  isOver = false;
  private readonly sleepers = new Set<() => void>();

  /** Returns false, and early, if the crowd is sent home. */
  async wait(ms: number): Promise<boolean> {
    if (this.isOver) return false;
    await new Promise<void>((resolve) => {
      const wake = () => (clearTimeout(timer), this.sleepers.delete(wake), resolve());
      const timer = setTimeout(wake, ms);
      this.sleepers.add(wake);
    });
    return !this.isOver;
  }

  sendHome(): void {
    this.isOver = true;
    for (const wake of this.sleepers) wake();
  }
}
