export { type Client, createClient } from './client';
export type { components, paths } from './generated/api';
export { type FieldError, ignoreNotFound, Problem } from './problem';
export type { Schemas } from './routes';
export { type ClientOptions, newKey } from './transport';
export type { WaitOptions } from './waiting-room';
