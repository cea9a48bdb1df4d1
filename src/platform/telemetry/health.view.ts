export class LivenessView {
  status!: 'ok';
}

export class ReadinessView {
  /** `degraded` still takes claims and purchases: by the direct path without Redis, as 202 without MySQL. */
  status!: 'ok' | 'degraded' | 'down';
  mysql!: 'up' | 'down';
  redis!: 'up' | 'down';
}
