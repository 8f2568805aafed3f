import {
  createParamDecorator,
  Injectable,
  SetMetadata,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { LedgerError, requirePermission, requireScope, type Permission, type Principal } from '#core';
import { parseStateName } from '#domain';
import { authenticate, Ledger, requireWithinRun, TokenExpiredError } from '#ledger';
import type { StateRequest } from '#projections';
import { Runtime } from '../services.js';
import { LoginLimiter } from './login-limiter.js';
import { addToLog } from './request-log.js';

const RULE = Symbol('access rule');
const UNDER_LOCK = Symbol('finishes under lock');
const LATE_DEPOSITS = Symbol('takes late deposits');

type StateRoute = FastifyRequest<{ Params: { state?: string; '*'?: string } }>;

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

/** Stays open to a token that has expired since it took the state's lock. */
export const FinishesUnderLock = (): MethodDecorator => SetMetadata(UNDER_LOCK, true);

export const Public = (): MethodDecorator => SetMetadata(RULE, 'public' satisfies Rule);

const admitted = new WeakMap<FastifyRequest, { caller: Principal; state?: string }>();

export function isAuthenticated(request: FastifyRequest): boolean {
  return admitted.has(request);
}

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
    private readonly logins: LoginLimiter,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.get<Rule | undefined>(RULE, context.getHandler());
    // A route that forgot its rule is closed.
    if (rule === undefined || rule === 'public') return rule === 'public';

    const request = context.switchToHttp().getRequest<StateRoute>();
    const isMarked = (mark: symbol): boolean => this.reflector.get(mark, context.getHandler()) === true;
    const caller = await this.callerOf(request, isMarked(UNDER_LOCK));
    addToLog(request, { actor: caller.actor, runId: caller.runId });
    if (rule.permission) requirePermission(caller, rule.permission);
    const state = this.stateOf(request);
    addToLog(request, { state });
    if (state !== undefined) requireScope(caller, state);
    if (rule.wholeStore) requireScope(caller);
    requireWithinRun(caller, { permission: rule.permission, state, isDeposit: isMarked(LATE_DEPOSITS) });
    admitted.set(request, { caller, state });
    return true;
  }

  private stateOf({ params }: StateRoute): string | undefined {
    const named = params.state ?? params['*'];
    return named === undefined ? undefined : parseStateName(named, this.ledger.limits.maxNameLength);
  }

  private async callerOf(request: StateRoute, finishesUnderLock: boolean): Promise<Principal> {
    const token = tokenOf(request);
    try {
      return await authenticate(this.runtime.authenticators, token);
    } catch (error) {
      if (error instanceof TokenExpiredError && finishesUnderLock) {
        const { lock } = await this.ledger.states.head(this.stateOf(request) ?? '');
        if (error.mayFinish(lock, this.ledger.clock())) return error.principal;
      }
      if (token && error instanceof LedgerError && error.kind === 'unauthenticated')
        this.logins.countFailure(request.ip);
      throw error;
    }
  }
}
