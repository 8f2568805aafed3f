import { AccessApi } from '../access.js';
import { AdminApi } from '../admin.js';
import { AuditApi } from '../audit.js';
import { ChecksApi } from '../checks.js';
import { DoubtsApi } from '../doubts.js';
import { DriftApi } from '../drift.js';
import { EditsApi } from '../edits.js';
import { GraphApi } from '../graph.js';
import { LocksApi } from '../locks.js';
import { MirrorsApi } from '../mirrors.js';
import { OrphansApi } from '../orphans.js';
import { ProtectionsApi } from '../protections.js';
import { QueryApi } from '../query.js';
import { RecordingApi } from '../recording.js';
import { ResourcesApi } from '../resources.js';
import { ReviewApi } from '../review.js';
import { RunsApi } from '../runs.js';
import { SecretsApi } from '../secrets.js';
import { SessionsApi } from '../sessions.js';
import { StatesApi } from '../states.js';
import { StepsApi } from '../steps.js';
import { WebhooksApi } from '../webhooks.js';
import { Transport, type ClientOptions, type RenewingClientOptions } from './transport.js';

/** The tfledger API, for Node and browsers. */
export class LedgerClient {
  readonly url: string;
  readonly states: StatesApi;
  readonly mirrors: MirrorsApi;
  readonly resources: ResourcesApi;
  readonly query: QueryApi;
  readonly checks: ChecksApi;
  readonly runs: RunsApi;
  readonly review: ReviewApi;
  readonly protections: ProtectionsApi;
  readonly steps: StepsApi;
  readonly recording: RecordingApi;
  readonly doubts: DoubtsApi;
  readonly drift: DriftApi;
  readonly secrets: SecretsApi;
  readonly graph: GraphApi;
  readonly edits: EditsApi;
  readonly orphans: OrphansApi;
  readonly locks: LocksApi;
  readonly audit: AuditApi;
  readonly access: AccessApi;
  readonly sessions: SessionsApi;
  readonly webhooks: WebhooksApi;
  readonly admin: AdminApi;

  constructor(options: ClientOptions | RenewingClientOptions) {
    const transport = new Transport(options);
    this.url = transport.url;
    this.states = new StatesApi(transport);
    this.mirrors = new MirrorsApi(transport);
    this.resources = new ResourcesApi(transport);
    this.query = new QueryApi(transport);
    this.checks = new ChecksApi(transport);
    this.runs = new RunsApi(transport);
    this.review = new ReviewApi(transport);
    this.protections = new ProtectionsApi(transport);
    this.steps = new StepsApi(transport);
    this.recording = new RecordingApi(transport);
    this.doubts = new DoubtsApi(transport);
    this.drift = new DriftApi(transport);
    this.secrets = new SecretsApi(transport);
    this.graph = new GraphApi(transport);
    this.edits = new EditsApi(transport);
    this.orphans = new OrphansApi(transport);
    this.locks = new LocksApi(transport);
    this.audit = new AuditApi(transport);
    this.access = new AccessApi(transport);
    this.sessions = new SessionsApi(transport);
    this.webhooks = new WebhooksApi(transport);
    this.admin = new AdminApi(transport);
  }
}
