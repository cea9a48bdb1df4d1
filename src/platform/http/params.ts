import { Param } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { isId } from '../ids';
import { invalid, refuse } from '../refusal';
import { BadInput } from './faults.filter';
import { is, toUserId } from './fields';

function checkedId(value: unknown): string {
  if (!isId(value)) throw new BadInput(refuse('not_found'));
  return value;
}

function checkedUserId(value: unknown): string {
  const userId = toUserId(value);
  if (userId === undefined)
    throw new BadInput(invalid('userId', 'bad_length', `must be ${is.userId.mustBe}`, is.userId.values));
  return userId;
}

export const IdParam = (name = 'id') => Param(name, { transform: checkedId });
export const UserIdParam = () => Param('userId', { transform: checkedUserId });

/** Like `IdParam`, for a route that takes the bare request. */
export const idOf = ({ params }: FastifyRequest) => checkedId((params as { id: string }).id);
