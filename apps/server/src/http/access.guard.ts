import {
  createParamDecorator,
  Injectable,
  SetMetadata,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { authorize } from '#bus';
import type { AccessRule } from '#contract';
import { LedgerError, requireRole, type Principal } from '#core';
import { authenticate, TokenExpiredError } from '#features/access';
import { parseStateName, stateHead } from '#features/states';
import { Ledger } from '#store';
import { Runtime } from '../services.js';
import { LoginLimiter } from './login-limiter.js';
import { addToLog } from './request-log.js';

const RULE = Symbol('access rule');

/** The caller of a public route, who may do nothing else. */
const NOBODY: Principal = { actor: '', grants: [] };

type StateRoute = FastifyRequest<{ Params: { state?: string; '*'?: string } }>;

interface RouteRule extends AccessRule {
  /** It stays open to a token that has expired since it took the state's lock. */
  readonly finishesUnderLock?: boolean;
  /** Reads the state from a `:state` that is not its name. */
  readonly decodeState?: (parameter: string) => string;
}

/** A route names its state as `:state` or as its wildcard. */
export const Access = (rule: AccessRule, more?: Omit<RouteRule, keyof AccessRule>): MethodDecorator =>
  SetMetadata(RULE, { ...rule, ...more });

export interface Admission {
  readonly caller: Principal;
  /** The canonical name of the route's state. */
  readonly state?: string;
}

const admitted = new WeakMap<FastifyRequest, Admission>();

export function isAuthenticated(request: FastifyRequest): boolean {
  return admitted.has(request);
}

export function admissionOf(request: FastifyRequest): Admission {
  return admitted.get(request) ?? { caller: NOBODY };
}

export const Admitted = createParamDecorator((_data: unknown, context) =>
  admissionOf(context.switchToHttp().getRequest()),
);

/** The engine sends its token as the Basic password, everything else as a bearer token. */
export function tokenOf({ headers }: FastifyRequest): string | undefined {
  const [, scheme, credentials = ''] = /^(\w+) +(.+)$/.exec(headers.authorization ?? '') ?? [];
  if (scheme?.toLowerCase() === 'bearer') return credentials;
  if (scheme?.toLowerCase() !== 'basic') return undefined;
  const pair = Buffer.from(credentials, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

/** Makes the token a principal, and turns away whoever the buses would, before any of a body is read. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
    private readonly logins: LoginLimiter,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.get<RouteRule | undefined>(RULE, context.getHandler());
    // A route that forgot its rule is closed.
    if (rule === undefined || rule.needs === 'nothing') return rule !== undefined;

    const request = context.switchToHttp().getRequest<StateRoute>();
    const caller = await this.callerOf(request, rule);
    addToLog(request, { actor: caller.actor, runId: caller.runId });
    // A role that may not call the route is told so, whatever is wrong with the name.
    if (rule.needs !== 'token') requireRole(caller, rule.needs);
    const state = this.stateOf(request, rule);
    addToLog(request, { state });
    authorize(rule, caller, state);
    admitted.set(request, { caller, state });
    return true;
  }

  private stateOf({ params }: StateRoute, { decodeState = String }: RouteRule): string | undefined {
    const named = params.state ?? params['*'];
    return named === undefined
      ? undefined
      : parseStateName(decodeState(named), this.ledger.limits.maxNameLength);
  }

  private async callerOf(request: StateRoute, rule: RouteRule): Promise<Principal> {
    const token = tokenOf(request);
    try {
      return await authenticate(this.runtime.authenticators, token);
    } catch (error) {
      if (error instanceof TokenExpiredError && rule.finishesUnderLock) {
        const { lock } = await stateHead(this.ledger, this.stateOf(request, rule) ?? '');
        if (error.mayFinish(lock, this.ledger.clock())) return error.principal;
      }
      if (token && error instanceof LedgerError && error.kind === 'unauthenticated')
        this.logins.countFailure(request.ip);
      throw error;
    }
  }
}
