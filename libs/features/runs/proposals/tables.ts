import type { InlineRef } from '#core';
import type { UnitDependency } from '#recording';
import { queryBuilder, type Json } from '#store';
import type { RecordedPlan } from '../domain/events.js';

export const SCHEMA = `
  CREATE TABLE applied_branches (state TEXT PRIMARY KEY, branch TEXT) WITHOUT ROWID;
  CREATE TABLE run_branches (
    run TEXT PRIMARY KEY, state TEXT NOT NULL, branch TEXT, elsewhere INTEGER NOT NULL, applying INTEGER NOT NULL, plan TEXT
  ) WITHOUT ROWID;
  CREATE INDEX run_branches_by_state ON run_branches (state);
  CREATE TABLE run_dependencies (run TEXT PRIMARY KEY, state TEXT NOT NULL, list TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX run_dependencies_by_state ON run_dependencies (state);
  CREATE TABLE write_only_rules (state TEXT NOT NULL, print TEXT NOT NULL, sealed TEXT NOT NULL, PRIMARY KEY (state, print)) WITHOUT ROWID;
`;

export interface ProposalTables {
  /** The branch that the state's last apply ran from. */
  applied_branches: { state: string; branch: string | null };
  run_branches: {
    run: string;
    state: string;
    /** That of the job which has the run now. */
    branch: string | null;
    /** Whether it began on another branch than the last apply's. */
    elsewhere: number;
    applying: number;
    /** Kept only for a run from elsewhere, whose plan counts when its apply starts. */
    plan: Json<RecordedPlan> | null;
  };
  /** The `dependency` blocks of each run under Terragrunt. */
  run_dependencies: { run: string; state: string; list: Json<readonly UnitDependency[]> };
  /** Every `write_only` rule that ever counted for the state: a value stays secret when its rule is gone. */
  write_only_rules: { state: string; print: string; sealed: Json<InlineRef> };
}

export const db = queryBuilder<ProposalTables>();
