import { counted, remark, showTime } from '../output/terminal.js';
import type { Progress } from './copy-history.js';
import type { LeftOut } from './outcome.js';

const HEARTBEAT_MS = 5000;

/** Lines on standard error. The listing is read as the work goes, so there is no total to draw a bar against. */
export class ProgressLines implements Progress {
  private versions = 0;
  private objects = 0;
  private spokeAt = performance.now();

  copied(): void {
    this.versions++;
    this.beat();
  }

  finished(line: string | undefined): void {
    this.objects++;
    if (line === undefined) this.beat();
    else this.say(`[${this.objects}] ${line}`);
  }

  leftOut(state: string, { id, time, reason }: LeftOut): void {
    this.say(`${state}: left out the version ${id} of ${showTime(time)}. ${reason}`);
  }

  private beat(): void {
    if (performance.now() - this.spokeAt >= HEARTBEAT_MS)
      this.say(
        `So far ${counted(this.versions, 'version')} copied, and ${counted(this.objects, 'object')} done.`,
      );
  }

  private say(line: string): void {
    this.spokeAt = performance.now();
    remark(line);
  }
}
