import { solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/web/pbkdf2';
import type { Challenge } from 'altcha-lib/types';
import { type Client, Problem, type Schemas } from 'qiang/client';
import { tellDeveloper } from './developer';

export async function solve(client: Client, body: Schemas['ChallengeDto']): Promise<string> {
  if (!isSecureContext)
    tellDeveloper('A browser solves a challenge only on a page that is served over HTTPS.');
  const challenge = (await client.post('/v1/challenges', { body })) as unknown as Challenge;
  return btoa(JSON.stringify({ challenge, solution: await solveChallenge({ challenge, deriveKey }) }));
}

/** Sends a request, and if Qiang wants a proof of work for it, sends it again with one. */
export async function withChallenge<T>(
  client: Client,
  subject: Schemas['ChallengeDto'],
  send: (solution?: string) => Promise<T>,
): Promise<T> {
  try {
    return await send();
  } catch (error) {
    if (!(error instanceof Problem && error.code === 'challenge_required')) throw error;
    return send(await solve(client, subject));
  }
}
