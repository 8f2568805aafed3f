const LISTED_TYPE = /"tf_list_resource_type":"(\w{1,200})"/;

/** A provider may log an error that it meets while listing, and answer as if there were no more objects. */
export class ListErrors {
  private readonly counts = new Map<string, number>();

  /** Takes a line of the provider's log. */
  note(line: string): void {
    const [, type] =
      (line.startsWith('{') && line.includes('"@level":"error"') && LISTED_TYPE.exec(line)) || [];
    if (type !== undefined) this.counts.set(type, this.countOf(type) + 1);
  }

  countOf(type: string): number {
    return this.counts.get(type) ?? 0;
  }
}
