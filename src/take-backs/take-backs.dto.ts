import { is, Required } from '../platform';

export class TakeBackDto {
  @Required(is.listOf(is.userId, 10_000))
  userIds!: string[];
}
