import { setFlagsFromString } from 'node:v8';

/** In a rush, requests outlive a collection while they wait for their commit, so V8 takes them for long-lived data. */
export function tuneHeap(): void {
  // V8 would then allocate such objects in the old heap, where they keep the rest of each request alive too.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // On a large machine it would let the old heap grow fourfold between collections.
  setFlagsFromString('--heap-growing-percent=60');
}
