import { SHAPES } from '../../crowd';
import { distinct } from '../../platform';
import type { Strain } from '../../rehearsals';
import { type Cause, isFull, type Moment } from './diagnosis';
import type { Findings } from './findings';
import { SLOW_MS } from './timeline';
import { count, duration, percent, some } from './words';

/** A process that is always busy and gets less of a core than this is waiting for one. */
const STARVED = 0.6;
/** A newcomer makes further requests, and the command needs some room to spare. */
const REQUESTS_PER_ARRIVAL = 4;

export interface Explanation {
  name: string;
  /** Whether it is a limit of the rehearsal, which says nothing about the deployment. */
  isOwn?: true;
  evidence: string;
  changes: string[];
}

export interface Verdict {
  kind: 'held' | 'strained' | 'inconclusive' | 'wrong';
  headline: string;
  summary: string;
  bottleneck?: Explanation;
}

export const EXIT_CODES: Record<Verdict['kind'], number> = {
  held: 0,
  wrong: 1,
  strained: 2,
  inconclusive: 2,
};

const trip = (ms?: number) => (ms === Infinity ? 'did not answer in time' : `answered in ${duration(ms)}`);

const isStarved = (strain?: Strain) => strain !== undefined && strain.cpu < strain.busy * STARVED;

function strainOf(who: string, strain?: Strain): string {
  if (!strain) return `${who} reported nothing.`;
  const { busy, cpu, lagMs } = strain;
  const starved = isStarved(strain)
    ? ` It got only ${percent(cpu)} of a core, so its machine or its CPU limit is too small.`
    : '';
  return `${who} was ${percent(busy)} busy, and work waited for it for up to ${duration(lagMs)}.${starved}`;
}

function busiestOf({ samples }: Findings, part: 'api' | 'worker'): string {
  const own = samples.filter(({ role }) => role === part || role === 'all');
  const processes = distinct(own.map(({ host, pid }) => `${host} ${pid}`)).length;
  const [one, many] = part === 'api' ? ['API process', 'API processes'] : ['worker', 'workers'];
  return processes === 1 ? `The only ${one}` : `The busiest of ${processes} ${many}`;
}

/** A crowd whose busiest second this command would have kept up with. */
function smallerCrowd({ plan: { crowd, seconds, shape }, timeline }: Findings): string {
  const rate = Math.max(...timeline.endings.map((second) => second.count));
  const comeBy = (second: number) => SHAPES[shape](second / seconds);
  const peakShare = Math.max(...Array.from({ length: seconds }, (_, at) => comeBy(at + 1) - comeBy(at)));
  const people = Math.max(Math.min(rate / REQUESTS_PER_ARRIVAL / peakShare, crowd / 2), 1);
  return `From here it got through at most ${count(rate)} requests a second. For a verdict on a smaller crowd, try \`--crowd ${Number(people.toPrecision(1))}\`.`;
}

export function explain(cause: Cause, moment: Moment, findings: Findings): Explanation {
  const { plan, settings, timeline, samples } = findings;
  const { api, workers, generator, mysqlMs, redisMs, journalAgeMs } = moment;
  const { limited } = timeline.all.outcomes;
  const oneAddress = `${count(limited)} of ${count(timeline.all.count)} requests were answered 429. The whole crowd comes from one address, as a real one would not.`;
  const commits = journalAgeMs
    ? ` Purchases waited up to ${duration(journalAgeMs)} for their commit, while the busiest worker was ${percent(workers?.busy)} busy.`
    : '';
  const split = samples.some(({ role }) => role === 'all')
    ? ['Run `--role api` and `--role worker` as separate processes, so that neither waits for the other.']
    : [];
  const explanations: Record<Cause, Explanation> = {
    proxy_limit: {
      name: "the proxy's limit per address",
      isOwn: true,
      evidence: `${oneAddress} Those answers were not Qiang's, so they came from a proxy in front of it.`,
      changes: [
        "Exempt this machine's address at the proxy, and rehearse again. In Qiang's `nginx.conf`, list it under `geo $is_limited`.",
        'Keep the limit for everyone else.',
      ],
    },
    qiang_limit: {
      name: settings.rateLimitIp === 'off' ? "Qiang's limit per user" : "Qiang's limit per address",
      isOwn: true,
      evidence: `${oneAddress} Qiang has \`RATE_LIMIT_IP=${settings.rateLimitIp}\` and \`RATE_LIMIT_USER=${settings.rateLimitUser}\`.`,
      changes: [
        settings.rateLimitIp === 'off'
          ? 'Raise `RATE_LIMIT_USER`: it turns away a person who joins, taps twice and tries again.'
          : 'Set `RATE_LIMIT_IP=off` for the rehearsal, and rehearse again.',
      ],
    },
    generator: {
      name: 'the machine that sent the crowd',
      isOwn: true,
      evidence: `${strainOf('This command', generator)} The times here are therefore partly its own.${isFull(api) ? ` An API process was ${percent(api?.busy)} busy too, and is the likeliest next bottleneck.` : ''}`,
      changes: [
        findings.sharesMachine
          ? 'Rehearse from another machine than the one that runs Qiang.'
          : 'Rehearse from a faster machine that runs nothing else.',
        smallerCrowd(findings),
      ],
    },
    connections: {
      name: "this command's connections",
      isOwn: true,
      evidence: `The slow requests spent most of their time waiting for one of its ${count(plan.connections)} connections, while no part of the deployment was full.`,
      changes: ['Raise `--connections`, or rehearse from nearer to the deployment.'],
    },
    api: {
      name: 'too few API processes',
      evidence: `${strainOf(busiestOf(findings, 'api'), api)} Meanwhile MySQL ${trip(mysqlMs)} and Redis ${trip(redisMs)}.`,
      changes: [
        ...(isStarved(api)
          ? ['Give it more CPU first. On a machine that is full, more processes only share the same cores.']
          : []),
        'Add API processes, each with a core of its own: more replicas, or `qiang serve --processes`.',
        ...split,
        'If only some of them were busy, have the proxy balance by least connections.',
      ],
    },
    workers: {
      name: 'too few workers',
      evidence: `${strainOf(busiestOf(findings, 'worker'), workers)} Purchases waited up to ${duration(journalAgeMs)} for their commit.`,
      changes: ['Add workers, each with a core of its own. Up to four share one sale.', ...split],
    },
    no_worker: {
      name: 'no worker',
      evidence: 'Units were left unsold while people waited, and no worker reported.',
      changes: [
        'Start `qiang serve --role worker`, with the same settings as the API processes and `REHEARSALS=on`.',
      ],
    },
    stall: {
      name: 'the pace of the sale',
      evidence: `Answers were quick, yet it ended with people waiting and units that nobody had ordered. ${strainOf('The busiest worker', workers)}`,
      changes: ["Look at the workers' logs, since it is they who call people from the waiting room."],
    },
    mysql: {
      name: 'MySQL',
      evidence: `Asked a trivial question, MySQL ${trip(mysqlMs)}, where Redis ${trip(redisMs)}.${commits}`,
      changes: [
        "Look at MySQL's CPU, and at how long its disk takes to sync. Every batch waits for one commit.",
        'Put it in the same zone as Qiang. A batch takes several round trips.',
        `If MySQL itself was idle, the wait was for a connection: raise \`MYSQL_POOL_SIZE\` from ${settings.mysqlPoolSize}.`,
      ],
    },
    redis: {
      name: 'Redis',
      evidence: `Redis ${trip(redisMs)}, where MySQL ${trip(mysqlMs)}.`,
      changes: [
        "Give Redis a core of its own in the same zone as Qiang, and look at its `SLOWLOG` for other users' commands.",
      ],
    },
    between: {
      name: 'something between this machine and Qiang',
      evidence: api
        ? `Answers were slow or lost, though no process was full, MySQL ${trip(mysqlMs)} and Redis ${trip(redisMs)}. That leaves the proxy and the network, which a rehearsal cannot see into.`
        : 'Answers were slow or lost, and no API process reported then. It may have been frozen, or cut off from Redis.',
      changes: [
        "Look at the proxy's CPU, its connection limits and its error log.",
        'Rehearse against an API process directly, and compare.',
      ],
    },
  };
  return explanations[cause];
}

export function verdictOf(findings: Findings): Verdict {
  const { timeline, testimonies, checks, unreadBecause, bottlenecks } = findings;
  const [first] = bottlenecks;
  const bottleneck = first && explain(first.cause, first.worst, findings);
  const [crowd, broken] = [
    some(testimonies.length, 'person', 'people'),
    checks.filter(({ faults }) => faults.length > 0),
  ];
  const gaveUp = testimonies.filter((told) => told.gaveUp).length;
  const books = unreadBecause
    ? `The books could not be read: ${unreadBecause}`
    : 'Every answer agrees with the books.';
  const leavers = gaveUp > 0 ? ` ${some(gaveUp, 'person', 'people')} gave up.` : '';

  if (broken.length > 0) {
    const summary = `${some(broken.length, 'check')} of ${checks.length} failed. Look into that before any real sale.`;
    return { kind: 'wrong', headline: 'The answers and the books disagree', summary, bottleneck };
  }
  if (bottleneck?.isOwn) {
    const summary = `The crowd did not reach the deployment as planned, so this shows neither that it would hold nor that it would not.${leavers} ${books}`;
    return {
      kind: 'inconclusive',
      headline: `No verdict: the bottleneck was ${bottleneck.name}`,
      summary,
      bottleneck,
    };
  }
  if (bottleneck) {
    const { troubled, count: requests } = timeline.all;
    const summary = `With ${crowd}, ${count(troubled)} of ${count(requests)} requests failed or took over ${duration(SLOW_MS)}.${leavers} ${books}`;
    return { kind: 'strained', headline: `The first bottleneck is ${bottleneck.name}`, summary, bottleneck };
  }
  if (unreadBecause)
    return { kind: 'inconclusive', headline: 'No verdict: the books are unchecked', summary: books };
  const summary = `At every step, 95% of the answers came within ${duration(SLOW_MS)}.${leavers} ${books}`;
  return { kind: 'held', headline: `It held a crowd of ${count(testimonies.length)}`, summary };
}

/** For a deployment that held: what came nearest to its limit, and so would probably give way first. */
export function headroomOf({ moments, samples }: Findings): string {
  const peak = (part: 'api' | 'workers' | 'generator') =>
    Math.max(0, ...moments.map((each) => each[part]?.busy ?? 0));
  if (samples.length === 0) return 'No process reported how it fared, as happens while Redis is away.';
  return `At their busiest, an API process was ${percent(peak('api'))} busy, a worker ${percent(peak('workers'))} and this command ${percent(peak('generator'))}. To find the limit, rehearse with a larger \`--crowd\`, or with \`--shape burst\`.`;
}
