import { present } from '../../platform';
import type { Entry } from '../entry';
import { toldOnce } from '../told-once';

/**
 * One subject's entries, as `admit.lua` takes them. It reads only the `requests`, which a crowd mostly shares. An
 * entry's `opening` is the start of its JSON, with its id first, which the script completes without reading it.
 */
export function gateBatchOf(entries: Entry[]): string {
  const { kind, subjectId } = present(entries[0]);
  const [requests, requestOf] = toldOnce(entries, ({ ask, part, standing, key, boundTo }) => ({
    ask,
    part,
    standing,
    hasKey: key === undefined ? undefined : true,
    isBinding: boundTo === undefined ? undefined : true,
  }));
  return JSON.stringify({
    subject: { kind, subjectId },
    requests,
    requestOf,
    userIds: entries.map(({ userId }) => userId),
    openings: entries.map(({ id, userId, part, key, boundTo, replyTo, trace }) =>
      JSON.stringify({ id, userId, part, key, boundTo, replyTo, trace }).slice(0, -1),
    ),
  });
}
