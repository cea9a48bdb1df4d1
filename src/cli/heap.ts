import { setFlagsFromString } from 'node:v8';

/** In a rush requests wait for their commit, and V8's defaults take such survivors for lasting data. */
export function tuneHeap(): void {
  // It would make all their like in the old heap, where they keep the rest of each request alive too.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // On a large machine it would let the old heap grow fourfold between collections.
  setFlagsFromString('--heap-growing-percent=60');
}
