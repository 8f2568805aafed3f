// The server and a SQL process take turns: each writes one line of JSON, and then waits for the other's.

/** How many stored values travel together. */
export const VALUES_IN_CHUNK = 200;

/** How many parts the server reads while a process loads one. */
export const PARTS_AHEAD = 3;

/** What a process writes to its standard error before it ends itself. */
export const OUT_OF_MEMORY = 'out of memory';

export interface SqlLimits {
  /** For SQLite's own work, without the waits for rows to be given or taken. */
  readonly seconds: number;
  readonly memoryMb: number;
  readonly rows: number;
}

export interface TableShape {
  readonly name: string;
  /** The table that takes its rows, if it is a view. Its first column is `state`. */
  readonly storedIn: string;
  readonly definition: string;
  /** An index that begins with the rows' group. */
  readonly groupIndex?: string;
}

/** One state's rows in one table. Equal stamps mean equal rows and values. */
export interface Part {
  readonly table: string;
  readonly state: string;
  readonly stamp: string;
  /** Only the rows of these groups are needed. */
  readonly only?: readonly string[];
}

export interface Statement {
  readonly sql: string;
  /** Statements with the same one find the last one's rows still loaded. Nothing but speed depends on it. */
  readonly database: string;
  /** Texts to look for in the stored values that are read. */
  readonly markers?: readonly string[];
  /** The JSON that stands in stored values for what is not known yet, and the JSON to put in its place. */
  readonly unknown?: { readonly marker: string; readonly filling: string };
}

export interface Setup extends SqlLimits {
  readonly tables: readonly TableShape[];
}

/** Each of `rows` is a JSON object. */
export interface RowBatch {
  readonly columns: readonly string[];
  readonly rows: readonly string[];
}

export interface Finished {
  /** The tables that the statement reads. */
  readonly tables: readonly string[];
  /** The addresses whose stored values were read, and had one of the markers. */
  readonly marked: readonly string[];
}

export interface SqlFailure {
  readonly cause: 'statement' | 'not-a-select' | 'too-many-rows' | 'row-too-large' | 'stopped';
  readonly message: string;
  /** For a function that does not exist: those that do. */
  readonly functions?: readonly string[];
}

/** A part's rows, with some chunks of values that the statement will probably ask for. Each list is deflated JSON. */
export interface PartContent<List> {
  /** Each is a list of its columns after `state`. */
  readonly rows: List;
  readonly values: readonly (readonly [group: string, chunk: number, values: List])[];
}

/** Rows and values are answered in base64, or with null if they cannot be read. */
export type FromProcess =
  | { readonly needs: 'parts'; readonly tables: readonly string[] }
  | { readonly needs: 'rows'; readonly part: Part; readonly next: readonly Part[] }
  | { readonly needs: 'values'; readonly part: Part; readonly group: string; readonly chunk: number }
  | { readonly needs: 'taking'; readonly batch: RowBatch }
  | {
      readonly needs: 'statement';
      readonly finished?: Finished;
      readonly failure?: SqlFailure;
      readonly rss: number;
    };

/** In place of any answer. */
export const STOP = { stop: true } as const;
