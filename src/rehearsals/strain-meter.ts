import { monitorEventLoopDelay, performance } from 'node:perf_hooks';
import type { VitalsView } from './rehearsals.view';

const RESOLUTION_MS = 10;

export type Strain = Pick<VitalsView, 'busy' | 'cpu' | 'lagMs'>;

const percent = (share: number) => Math.round(share * 100);

/** How hard this process is working. The servers and the crowd's own process use the same measure. */
export class StrainMeter {
  private readonly delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  private loop = performance.eventLoopUtilization();
  private cpu = process.cpuUsage();

  constructor() {
    this.delays.enable();
  }

  /** Since the last reading. */
  read(): Strain {
    const { idle, active, utilization } = performance.eventLoopUtilization(this.loop);
    const { user, system } = process.cpuUsage(this.cpu);
    const lagMs = Math.max(Math.round(this.delays.max / 1e6) - RESOLUTION_MS, 0);
    [this.loop, this.cpu] = [performance.eventLoopUtilization(), process.cpuUsage()];
    this.delays.reset();
    return {
      busy: percent(utilization || 0),
      cpu: percent((user + system) / 1_000 / (idle + active || 1)),
      lagMs,
    };
  }

  stop(): void {
    this.delays.disable();
  }
}
