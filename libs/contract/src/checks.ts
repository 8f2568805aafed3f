import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { Authorship } from './common.js';
import { NAME_FORM, PAGING, SCOPE, SQL } from './declaring/common-fields.js';
import { flag, optional, text, yesOrNo, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { QueryRow } from './query-results.js';

export interface AddCheck {
  readonly name: string;
  /** It runs on one state at a time, and each row is a violation. Its column `address` names the object. */
  readonly sql: string;
  /** A glob over state names; `*` by default. */
  readonly scope?: string;
  /** Refuse a recorded apply that adds a violation, or on which the check cannot run. */
  readonly blocking?: boolean;
  /** Also run it on every earlier version, so that old violations say since when. */
  readonly history?: boolean;
}

export interface Check extends Required<AddCheck> {
  readonly createdAt: string;
  readonly createdBy: string;
}

/** The check could not run on a state's newest version, so nothing is known of its violations there. */
export interface CheckProblem {
  readonly state: string;
  readonly version?: number;
  readonly reason: string;
}

/** The counts cover the states in the token's scope. */
export interface CheckStatus extends Check {
  /** How many states it applies to. */
  readonly states: number;
  readonly violations: number;
  /** Objects that it cannot judge, as something that it reads in them is secret. */
  readonly hidden: number;
  /** States with versions that it has not run on yet. Each request for this list works on them for some seconds. */
  readonly pending: number;
  readonly problemCount: number;
  /** The first 20. */
  readonly problems: readonly CheckProblem[];
}

export interface ViolationsQuery {
  readonly check?: string;
  readonly state?: string;
  readonly scope?: string;
  /** Also violations that have ended. */
  readonly all?: boolean;
}

export interface Violation {
  readonly check: string;
  readonly blocking: boolean;
  readonly state: string;
  /** Absent when the check selects no `address`. */
  readonly address?: string;
  /** A keyed hash of the row. */
  readonly fingerprint: string;
  /** The first version in which the check found it. */
  readonly foundIn: number;
  /** The version that began it. Absent when the check did not run on the one before, so that it may be older. */
  readonly since?: Authorship;
  /** Absent while it lasts. Without `by` it ended in that version or earlier. */
  readonly ended?: { readonly version: number; readonly by?: Authorship };
}

export interface PlannedViolation {
  readonly address?: string;
  readonly row: QueryRow;
  /** False when it turns on a value that is unknown until apply. It then blocks nothing. */
  readonly certain: boolean;
  /** The refresh found it, so the apply only takes it into state. It blocks nothing. */
  readonly exists?: boolean;
}

/** What one check says of the state as it would be after a plan. */
export interface PlanCheck {
  readonly check: string;
  readonly blocking: boolean;
  /** It is blocking, and the plan certainly makes a new violation, or the check cannot run. */
  readonly refuses: boolean;
  /** Why it cannot run. */
  readonly problem?: string;
  readonly addedCount: number;
  /** The first 100 violations that the state does not have yet, those that would block first. */
  readonly added: readonly PlannedViolation[];
  /** How many of the state's violations the plan leaves, and how many it ends. */
  readonly remaining: number;
  readonly ended: number;
  readonly unknownCount: number;
  /** The first 100 objects in which the check may read a value that is unknown until apply. */
  readonly unknown: readonly { readonly address: string; readonly paths: readonly string[] }[];
  readonly hiddenCount: number;
  /** The same for objects that the plan changes, and in which what the check reads is secret. */
  readonly hidden: PlanCheck['unknown'];
}

const ADMINS = { needs: 'administer', wholeStore: true } as const;
const BLOCKING = 'Refuse a recorded apply that adds a violation, or on which the check cannot run.';

export const checkOperations = {
  addCheck: operation('POST /checks', {
    summary: 'Save a query whose rows are violations',
    ...ADMINS,
    creates: true,
    body: {
      name: text('Names it in commands and in the log.', NAME_FORM),
      ...SQL,
      ...SCOPE,
      blocking: flag(BLOCKING),
      history: flag('Also run it on every earlier version.'),
    } satisfies FieldsOf<AddCheck>,
    result: returns.json<Check>('Check'),
  }),
  setBlocking: operation('PUT /checks/:name/blocking', {
    summary: 'Make a check blocking or not; its violations keep their history',
    ...ADMINS,
    body: { blocking: yesOrNo(BLOCKING) },
    result: returns.json<Check>('Check'),
  }),
  removeCheck: operation('DELETE /checks/:name', {
    summary: 'Remove a check; its events stay in the log',
    ...ADMINS,
    result: returns.nothing(),
  }),
  listChecks: operation('GET /checks', {
    summary: 'The checks, each with how much fails',
    needs: 'query',
    query: { ...PAGING, ...SCOPE, state: optional(text('Count only this state.')) },
    result: returns.page<CheckStatus>('CheckStatus'),
  }),
  listViolations: operation('GET /violations', {
    summary: 'What fails the checks, since when and by whom',
    needs: 'query',
    query: {
      ...PAGING,
      ...SCOPE,
      check: optional(text("Only this check's.")),
      state: optional(text("Only this state's.")),
      all: flag('Also violations that have ended.'),
    } satisfies FieldsOf<ViolationsQuery>,
    result: returns.page<Violation>('Violation'),
  }),
  checkPlan: operation('GET /runs/:id/checks', {
    summary: "What today's checks say of the state as it would be after a run's plan",
    needs: 'query',
    query: PAGING,
    result: returns.page<PlanCheck>('PlanCheck'),
  }),
};

export class ChecksApi {
  constructor(private readonly transport: Transport) {}

  add(check: AddCheck): Promise<Check> {
    return this.transport.call(checkOperations.addCheck, check);
  }

  setBlocking(name: string, blocking: boolean): Promise<Check> {
    return this.transport.call(checkOperations.setBlocking, { name, blocking });
  }

  remove(name: string): Promise<void> {
    return this.transport.call(checkOperations.removeCheck, { name });
  }

  list(query: Pick<ViolationsQuery, 'scope' | 'state'> = {}): List<CheckStatus> {
    return this.transport.list(checkOperations.listChecks, query);
  }

  /** A state on which a check is pending, or cannot run, has none listed for it, and is named as unread. */
  violations(query: ViolationsQuery = {}): List<Violation> {
    return this.transport.list(checkOperations.listViolations, query);
  }

  /** Empty for a run without a complete plan. */
  ofRun(id: string): List<PlanCheck> {
    return this.transport.list(checkOperations.checkPlan, { id });
  }
}
