import { fromJsonText, type OperatorRole } from '../../platform';
import type { Action } from './action.entity';

export class OperatorView {
  /** `admin` for a token in `ADMIN_TOKEN`. */
  name!: string;
  readOnly!: boolean;
  /** What `OPERATOR_ROLES` gives the token, or else `admin`, which may call every route. */
  roles!: OperatorRole[];
}

export class ActionView {
  id!: string;
  /** The name of the token, or `cli:` and the system's user for a command. */
  operator!: string;
  /** The HTTP method, or `CLI`. */
  method!: string;
  /** Such as `/v1/admin/sales/:id/pause`, or `qiang import`. */
  route!: string;
  /** The first id in the path, or else the id of what was created. */
  target!: string | null;
  /** From the path and the query. */
  params!: object | null;
  /** With secrets hidden and long parts cut. A file is `{bytes, sha256}`. */
  body!: object | null;
  /** The status of the answer. While it is null, the change may or may not have been made. */
  status!: number | null;
  /** The code of a refusal. */
  code!: string | null;
  /** It only asked again for what an earlier request had done, as a retry does. */
  repeat!: boolean;
  /** Its `X-Request-Id`. A command has none. */
  requestId!: string | null;
  createdAt!: Date;
}

export function actionView(action: Action, repeat: boolean): ActionView {
  const { id, operator, method, route, target, status, code, requestId, createdAt } = action;
  const [params, body] = [fromJsonText<object>(action.params), fromJsonText<object>(action.body)];
  return { id, operator, method, route, target, params, body, status, code, repeat, requestId, createdAt };
}
