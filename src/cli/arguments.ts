import { InvalidArgumentError } from 'commander';
import { is, toUserId } from '../platform';

export function userIdArgument(text: string): string {
  if (toUserId(text) === undefined) throw new InvalidArgumentError(`It must be ${is.userId.mustBe}.`);
  return text;
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}
