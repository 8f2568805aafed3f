import {
  createParamDecorator,
  Injectable,
  SetMetadata,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { parseStateName, requirePermission, requireScope, type Permission, type Principal } from '#domain';
import { authenticate, Ledger, requireWithinRun } from '#ledger';
import type { StateRequest } from '#projections';
import { Runtime } from '../services.js';

const RULE = Symbol('access rule');
const LATE_DEPOSITS = Symbol('takes late deposits');

type Rule = 'public' | { readonly permission?: Permission; readonly wholeStore?: boolean };

/** The state that the route names, as `:state` or as its wildcard, must also be in the caller's scope. */
export const Needs = (permission: Permission): MethodDecorator =>
  SetMetadata(RULE, { permission } satisfies Rule);

/** For actions on the store as a whole, which a scoped token may not take. */
export const NeedsWholeStore = (permission: Permission): MethodDecorator =>
  SetMetadata(RULE, { permission, wholeStore: true } satisfies Rule);

export const NeedsAnyToken = (): MethodDecorator => SetMetadata(RULE, {} satisfies Rule);

/** Stays open to the token of a fenced run, which may hold the only record of a real object. */
export const TakesLateDeposits = (): MethodDecorator => SetMetadata(LATE_DEPOSITS, true);

export const Public = (): MethodDecorator => SetMetadata(RULE, 'public' satisfies Rule);

const admitted = new WeakMap<FastifyRequest, { caller: Principal; state?: string }>();

function admission(context: ExecutionContext): { caller: Principal; state?: string } {
  const found = admitted.get(context.switchToHttp().getRequest<FastifyRequest>());
  if (!found) throw new Error('A public route has no caller');
  return found;
}

/** The authenticated Principal. */
export const Caller = createParamDecorator((_data: unknown, context): Principal => admission(context).caller);

/** The caller with the canonical name of the route's state, as a StateRequest. */
export const OnState = createParamDecorator((_data: unknown, context): StateRequest => {
  const { caller, state } = admission(context);
  if (state === undefined) throw new Error('The route names no state');
  return { caller, state };
});

/** The engine sends its token as the Basic password, everything else as a bearer token. */
export function tokenOf({ headers }: FastifyRequest): string | undefined {
  const [, scheme, credentials = ''] = /^(\w+) +(.+)$/.exec(headers.authorization ?? '') ?? [];
  if (scheme?.toLowerCase() === 'bearer') return credentials;
  if (scheme?.toLowerCase() !== 'basic') return undefined;
  const pair = Buffer.from(credentials, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.get<Rule | undefined>(RULE, context.getHandler());
    // A route that forgot its rule is closed.
    if (rule === undefined || rule === 'public') return rule === 'public';

    const request = context
      .switchToHttp()
      .getRequest<FastifyRequest<{ Params: { state?: string; '*'?: string } }>>();
    const caller = await authenticate(this.runtime.authenticators, tokenOf(request));
    if (rule.permission) requirePermission(caller, rule.permission);
    const named = request.params.state ?? request.params['*'];
    const state = named === undefined ? undefined : parseStateName(named, this.ledger.limits.maxNameLength);
    if (state !== undefined) requireScope(caller, state);
    if (rule.wholeStore) requireScope(caller);
    const isDeposit = this.reflector.get<boolean | undefined>(LATE_DEPOSITS, context.getHandler()) === true;
    requireWithinRun(caller, { permission: rule.permission, state, isDeposit });
    admitted.set(request, { caller, state });
    return true;
  }
}
