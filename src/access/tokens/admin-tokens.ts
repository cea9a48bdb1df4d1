import { Inject, Injectable } from '@nestjs/common';
import { hash, timingSafeEqual } from 'node:crypto';
import { type OperatorRole, type Settings, SETTINGS, SetupError } from '../../platform';

export interface Operator {
  name: string;
  readOnly: boolean;
  roles: OperatorRole[];
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Who asks, once an admin token is verified. */
    operator?: Operator;
  }
}

const READING_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

/** Judged by the method alone, so that a new route is guarded and logged without having to say so. */
export const isChange = ({ method }: { method: string }): boolean => !READING_METHODS.has(method);

const digest = (token: string) => hash('sha256', token, 'buffer');

@Injectable()
export class AdminTokens {
  /** Digests have one length, so comparing them takes the same time whatever was sent. */
  private readonly known: { digest: Buffer; operator: Operator }[] = [];

  constructor(@Inject(SETTINGS) settings: Settings) {
    const narrowed = new Map(settings.operatorRoles);
    const operator = (name: string, readOnly: boolean): Operator => ({
      name,
      readOnly,
      roles: narrowed.get(name) ?? ['admin'],
    });
    for (const token of new Set(settings.adminToken)) this.add(token, operator('admin', false));
    for (const { name, token } of settings.operatorTokens) this.add(token, operator(name, false));
    for (const { name, token } of settings.readOnlyTokens) this.add(token, operator(name, true));
  }

  verify(token: string): Operator | undefined {
    const sent = digest(token);
    return this.known.find((known) => timingSafeEqual(known.digest, sent))?.operator;
  }

  private add(token: string, operator: Operator): void {
    const holder = this.verify(token);
    if (holder) {
      throw new SetupError(
        `"${holder.name}" and "${operator.name}" have the same token. A token may be listed only once in ` +
          'ADMIN_TOKEN, OPERATOR_TOKENS and READ_ONLY_TOKENS.',
      );
    }
    this.known.push({ digest: digest(token), operator });
  }
}
