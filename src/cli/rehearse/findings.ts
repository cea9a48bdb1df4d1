import type { NewRehearsalView, RehearsalOrderView } from '../../rehearsals';
import type { Check } from './books';
import type { Sent } from './deployment';
import type { Diagnosis, Sample } from './diagnosis';
import type { Plan } from './plan';
import type { Testimony } from './testimony';
import type { Timeline } from './timeline';

/** All that a rehearsal found. It holds no token and no key. */
export interface Findings extends Diagnosis {
  plan: Plan;
  startedAt: Date;
  settings: Sent<NewRehearsalView>['settings'];
  timeline: Timeline;
  testimonies: Testimony[];
  samples: Sample[];
  /** Whether the crowd was sent from a machine that also runs Qiang. */
  sharesMachine: boolean;
  /** Both are empty if the books could not be read, and then `unreadBecause` says why. */
  orders: RehearsalOrderView[];
  checks: Check[];
  unreadBecause?: string;
  isRemoved: boolean;
}
