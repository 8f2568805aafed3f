/**
 * `action`: no such change is approved, or left to make. `values`: it is, but with other values. `missing`: an approved
 * change is no longer planned. `provider`, `provisioner`: what would carry it out is configured differently.
 * `unreadable`: the configurations cannot be compared.
 */
export type DifferenceCause = 'action' | 'values' | 'missing' | 'provider' | 'provisioner' | 'unreadable';

/** One way in which a new plan is not the approved one. It holds no values. */
export interface UnapprovedChange {
  /** Of an object, an output or an action. For a provider's block it is `provider.aws.eu`, and for the whole plan `plan`. */
  readonly address: string;
  readonly deposed?: string;
  readonly action: string;
  /** What the approved plan had for it, if anything. */
  readonly approvedAction?: string;
  readonly cause: DifferenceCause;
  /** The attributes whose values differ from the approved ones. */
  readonly attributes: readonly string[];
  /** The attributes whose values the approved plan did not show, and whose expressions, variables, data or files have changed. */
  readonly redefined: readonly string[];
  /** The attributes that have changed since the approval, and that this plan would change back. */
  readonly reverted: readonly string[];
}
