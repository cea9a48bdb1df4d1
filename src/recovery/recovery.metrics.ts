import type { Gauges } from '../platform';
import { RecoveryService } from './recovery.service';

export const RECOVERY_GAUGES: Gauges<RecoveryService> = {
  help: {
    restore_hold: 'Whether sales and payouts are on hold because MySQL has gone back in time.',
    strays_open: "Providers' payments and payouts that the books lack, and that wait for an operator.",
  },
  from: RecoveryService,
  async read(recovery) {
    const { heldSince, openStrays } = await recovery.state();
    return { restore_hold: heldSince ? 1 : 0, strays_open: openStrays };
  },
};
