import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { ChallengesService } from '../../src/access';

it("takes a round's solution however long the round lasts, but not one that was issued long before it", async () => {
  const settings = { challengeSecret: 'secret', challengeDifficulty: 2, challengeTtlSeconds: 300 };
  const challenges = new ChallengesService(undefined, new Set(), { countApart: () => undefined }, settings);
  await challenges.onModuleInit();
  const { body: challenge } = await challenges.issue('li', 'rain', 1);
  const payload = btoa(
    JSON.stringify({ challenge, solution: await solveChallenge({ challenge, deriveKey }) }),
  );
  const isSolvedWithStartIn = (seconds) => {
    const startsAt = new Date((challenge.parameters.data.issuedAt + seconds) * 1_000);
    return challenges.isSolvedFor('li', { rainId: 'rain', round: 1, startsAt }, payload);
  };
  expect(await Promise.all([-86_400, 300, 301].map(isSolvedWithStartIn))).toEqual([true, true, false]);
});
