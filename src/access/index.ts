export { AccessModule } from './access.module';
export { isChange, type Operator } from './admin-tokens';
export { type Caller, Public, User } from './caller';
export { Rushed } from './overload';
export { Screening } from './screening';
export { UserLane } from './user-lane';
export { signToken } from './user-tokens';
