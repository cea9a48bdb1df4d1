import { DAY_MS, distinct, groupBy, indexBy, present, type Sql, sum, timeOfId } from '../platform';
import { claimantsOf, debitsOf, firstEntriesOf, type Haul, largestHauls } from './farm-signs.repository';
import type { Rain } from './rain.entities';
import type { FarmSignsView, NextStepView, WalletAgeView, WinnersView } from './rain-report.view';

const MAX_HAULS = 10_000;
const MAX_GROUPS = 20;
/** A farm moves its money on at once and to few, so the first of each tell enough. */
const [MAX_DEBITS, MAX_CLAIMANTS] = [3, 10];

type Step = Pick<NextStepView, 'step' | 'userId'>;

/** Groups a rain's winners by what fake accounts tend to have in common. */
export async function farmSignsOf(sql: Sql, rain: Rain): Promise<FarmSignsView> {
  const hauls = await largestHauls(sql, rain.id, MAX_HAULS);
  const userIds = distinct(hauls.map(({ userId }) => userId));
  const openings = indexBy(await firstEntriesOf(sql, userIds), ({ holder }) => holder);
  const debits = await debitsOf(sql, userIds, rain.createdAt);
  const claims = await claimantsOf(sql, distinct(debits.flatMap(({ packetId }) => packetId ?? [])));
  const [debitsByUser, claimsByPacket] = [
    groupBy(debits, ({ holder }) => holder),
    groupBy(claims, ({ packetId }) => packetId),
  ];

  const stepsOf = ({ userId, firstId }: Haul): Step[] => {
    const later = debitsByUser.get(userId)?.filter(({ createdAt }) => createdAt >= timeOfId(firstId)) ?? [];
    const steps = later.slice(0, MAX_DEBITS).flatMap(({ kind, packetId }): Step[] => {
      const claimants =
        kind === 'packet_sent' && claimsByPacket.get(present(packetId))?.slice(0, MAX_CLAIMANTS);
      return (claimants || [{ userId: null }]).map(({ userId }) => ({ step: kind, userId }));
    });
    return steps.length > 0 ? steps : [{ step: 'kept', userId: null }];
  };
  return {
    examined: userIds.length,
    byNetwork: largestGroups(hauls, ({ network }) => [{ network }]),
    byWalletAge: largestGroups(hauls, (haul) => [{ age: ageAt(haul, openings.get(haul.userId)?.createdAt) }]),
    byNextStep: largestGroups(hauls, stepsOf),
  };
}

function ageAt({ firstId }: Haul, openedAt?: Date): WalletAgeView['age'] {
  const days = openedAt ? (timeOfId(firstId).getTime() - openedAt.getTime()) / DAY_MS : 0;
  if (days <= 0) return 'unused';
  return days < 1 ? 'under_a_day' : days < 30 ? 'under_a_month' : 'older';
}

function largestGroups<Key extends object>(
  hauls: Haul[],
  keysOf: (haul: Haul) => Key[],
): (Key & WinnersView)[] {
  const members = hauls.flatMap((haul) => keysOf(haul).map((key) => ({ key, haul })));
  const groups = [...groupBy(members, ({ key }) => JSON.stringify(key)).values()].map((group) => {
    const own = [...new Set(group.map(({ haul }) => haul))];
    const userIds = distinct(own.map(({ userId }) => userId));
    const [wins, amount] = [sum(own, (each) => each.wins), sum(own, (each) => each.amount)];
    return { ...present(group[0]).key, wins, amount, userIds };
  });
  return groups.sort((a, b) => b.amount - a.amount || b.wins - a.wins).slice(0, MAX_GROUPS);
}
