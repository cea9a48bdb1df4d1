const MAX_RECENT = 64;

/** A date that formats itself once. Nothing may change it. */
class Instant extends Date {
  #text?: string;

  override toJSON(): string {
    return (this.#text ??= this.toISOString());
  }
}

const recent = new Map<number, Instant>();

/** The wins of a batch share their times, and formatting each anew cost more than the rest of its JSON. */
export function instantAt(timeMs: number): Date {
  let instant = recent.get(timeMs);
  if (!instant) {
    if (recent.size === MAX_RECENT) recent.clear();
    recent.set(timeMs, (instant = new Instant(timeMs)));
  }
  return instant;
}
