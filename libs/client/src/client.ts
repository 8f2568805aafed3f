import { AccessApi } from './access.js';
import { AdminApi } from './admin.js';
import { AuditApi } from './audit.js';
import { RecordingApi } from './recording.js';
import { ResourcesApi } from './resources.js';
import { RunsApi } from './runs.js';
import { StatesApi } from './states.js';
import { Transport, type ClientOptions } from './transport.js';

/** The tfledger API, for Node and browsers. */
export class LedgerClient {
  readonly url: string;
  readonly states: StatesApi;
  readonly resources: ResourcesApi;
  readonly runs: RunsApi;
  readonly recording: RecordingApi;
  readonly audit: AuditApi;
  readonly access: AccessApi;
  readonly admin: AdminApi;

  constructor(options: ClientOptions) {
    const transport = new Transport(options);
    this.url = transport.url;
    this.states = new StatesApi(transport);
    this.resources = new ResourcesApi(transport);
    this.runs = new RunsApi(transport);
    this.recording = new RecordingApi(transport);
    this.audit = new AuditApi(transport);
    this.access = new AccessApi(transport);
    this.admin = new AdminApi(transport);
  }
}
