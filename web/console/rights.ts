import type { paths, Schemas } from 'qiang/client';
import { operator } from './session';

type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';

type RouteAt<Path extends keyof paths, M extends Method> = Path extends `/v1/admin/${infer Rest}`
  ? M extends Method
    ? paths[Path] extends Record<M, object>
      ? `${Uppercase<M>} ${Rest}`
      : never
    : never
  : never;

/** Such as `POST sales/{id}/pause`. */
export type AdminRoute = RouteAt<keyof paths, Method>;

/** What the server's routes declare. The build reads it from openapi.json. */
declare const ROUTE_ROLES: Record<AdminRoute, Schemas['OperatorView']['roles']>;

/** Whether the server would let the token call the route. Show nothing that calls one which it would not. */
export function may(route: AdminRoute): boolean {
  const { roles, readOnly } = operator;
  return (!readOnly || route.startsWith('GET ')) && roles.some((role) => ROUTE_ROLES[route].includes(role));
}
