export interface RotationReport {
  /** How many keyring entries the old master key still wrapped. */
  readonly rewrapped: number;
}

export interface PurgeReport {
  readonly state: string;
  /** How many versions were erased. */
  readonly versions: number;
}
