import { Param, type PipeTransform } from '@nestjs/common';
import { isId } from '../ids';
import { invalid, refuse } from '../refusal';
import { BadInput } from './faults.filter';
import { is, toUserId } from './fields';

const idPipe: PipeTransform<string, string> = {
  transform(value) {
    if (!isId(value)) throw new BadInput(refuse('not_found'));
    return value;
  },
};

const userIdPipe: PipeTransform<string, string> = {
  transform(value) {
    if (toUserId(value) === undefined) throw new BadInput(invalid('userId', `must be ${is.userId.mustBe}`));
    return value;
  },
};

export const IdParam = (name = 'id') => Param(name, idPipe);
export const UserIdParam = () => Param('userId', userIdPipe);
