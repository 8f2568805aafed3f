/** What every command that talks to a ledger takes. */
export interface CommonOptions {
  readonly json?: boolean;
  readonly yes?: boolean;
}
