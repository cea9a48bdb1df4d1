import type { Role } from '../config/role';
import type { Settings } from '../config/settings';
import { tracingProtocolOf } from '../config/tracing-settings';

/** Returns how to stop, or nothing while tracing is off. */
export async function startTracing({ tracesPerSecond }: Settings, role: Role) {
  const protocol = tracingProtocolOf(process.env);
  if (!protocol) return undefined;
  const { exportSpans } = await import('./otlp.js');
  return exportSpans(protocol, role, tracesPerSecond);
}
