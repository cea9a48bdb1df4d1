export { AccessModule } from './access.module';
export { type Caller, Public, User } from './caller';
export { signToken } from './user-tokens';
