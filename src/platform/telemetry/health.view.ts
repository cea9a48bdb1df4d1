export class LivenessView {
  status!: 'ok';
}

export class ReadinessView {
  /** `degraded` still takes claims and purchases: by the direct path without Redis, as 202 without MySQL. */
  status!: 'ok' | 'degraded' | 'down';
  mysql!: 'up' | 'down';
  /** The settings by which MySQL could lose a commit, if that is why it is `down`. */
  mysqlCause?: string;
  /** `up` means that it ran a script that writes, and delivered a message. */
  redis!: 'up' | 'down';
  /** Why Redis is `down`, in words for people. The log has more. */
  redisCause?: string;
}
