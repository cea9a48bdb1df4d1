export const ROLES = ['all', 'api', 'worker'] as const;

/** An `api` process answers requests, a `worker` runs jobs and cron providers, and `all` does both. */
export type Role = (typeof ROLES)[number];

export const ROLE = Symbol('role');
