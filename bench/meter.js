const { readFileSync } = require('node:fs');

/** Linux reports CPU time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

/** User and system time of all of a process's threads. */
function cpuMicroseconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The name before these fields may hold spaces.
  const [userTicks, systemTicks] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 14).map(Number);
  return (userTicks + systemTicks) * MICROSECONDS_PER_TICK;
}

/** `VmRSS` is the resident memory now, and `VmHWM` the most that it has been. */
function memoryMb(pid, field) {
  const [, kilobytes] = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  return kilobytes / 1024;
}

/** The value that the given share of the values do not exceed. */
function percentile(values, share) {
  return Float64Array.from(values).sort()[Math.ceil(values.length * share) - 1];
}

module.exports = { cpuMicroseconds, memoryMb, percentile };
